// Services for files. The three standard ids stand for the instance's Streams.

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "lang/forth/io/paths.h"
#include "lang/forth/vm/memory.h"
#include "lang/forth/vm/service.h"

namespace hotglass::forth {
namespace {

constexpr Cell kBadFile = iorOf(EBADF);

// The access methods, numbered as in Gforth. Bit 0 is BIN, which changes nothing.
constexpr Cell kReadOnly = 0;
constexpr Cell kReadWrite = 2;
constexpr Cell kWriteOnly = 4;

std::string copyText(Cell address, Cell length) { return std::string(textAt(address, length)); }

File* findFile(Vm& vm, Cell id) {
  vm.inputs.lendFile(id);
  return vm.files.find(id);
}

// The ior of a call that has just failed. If that is thrown, the report names the path.
Cell failureAt(Vm& vm, std::string_view path) {
  const Cell ior = iorOf(errno);
  vm.explain(ior, path);
  return ior;
}

Cells<2> openWith(Vm& vm, const std::string& path, int flags) {
  const auto [id, ior] = vm.files.open(path, flags);
  if (ior != 0) vm.explain(ior, path);
  return {id, ior};
}

// ( c-addr u fam -- fileid ior )
Cells<2> openFile(Vm& vm, Cell address, Cell length, Cell method) {
  const int flags = (method & kWriteOnly) != 0   ? O_WRONLY
                    : (method & kReadWrite) != 0 ? O_RDWR
                                                 : O_RDONLY;
  return openWith(vm, copyText(address, length), flags);
}

// ( c-addr u fam -- fileid ior )
Cells<2> createFile(Vm& vm, Cell address, Cell length, Cell method) {
  const int flags = (method & kWriteOnly) != 0 ? O_WRONLY : O_RDWR;
  return openWith(vm, copyText(address, length), flags | O_CREAT | O_TRUNC);
}

// ( fileid -- ior )
Cell closeFile(Vm& vm, Cell id) {
  return id >= kStandardInput && id <= kStandardError ? 0 : vm.files.close(id);
}

// ( c-addr u fam -- fileid ior )
Cells<2> openPipe(Vm& vm, Cell address, Cell length, Cell method) {
  const std::string command = copyText(address, length);
  if ((method & kReadWrite) != 0) return {0, iorOf(EINVAL)};
  vm.streams.output.flush();
  const auto [id, ior] = vm.files.openPipe(command, (method & kWriteOnly) != 0);
  if (ior != 0) vm.explain(ior, command);
  return {id, ior};
}

// ( fileid -- status ior )
Cells<2> closePipe(Vm& vm, Cell id) {
  const std::unique_ptr<File> file = vm.files.remove(id);
  if (!file) return {0, kBadFile};
  const Cell ior = file->close();
  return {file->getWaitStatus(), ior};
}

// ( c-addr u -- addr u' ior ) The names, each ended by a zero byte, in a block to be freed.
Cells<3> listDirectory(Vm& vm, Cell address, Cell length) {
  const std::string_view name = textAt(address, length);
  const std::optional<std::string> path = toSystemPath(name);
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(path ? opendir(path->c_str()) : nullptr,
                                                      closedir);
  if (!directory) return {0, 0, failureAt(vm, name)};
  std::string names;
  while (const dirent* entry = readdir(directory.get())) names.append(entry->d_name).push_back(0);
  auto* block = static_cast<char*>(vm.heap.allocate(names.size()));
  if (block == nullptr) return {0, 0, iorOf(ENOMEM)};
  return {cellOf(block), static_cast<Cell>(names.copy(block, names.size())), 0};
}

// ( c-addr u -- ior )
Cell deleteFile(Vm& vm, Cell address, Cell length) {
  const std::string_view name = textAt(address, length);
  const std::optional<std::string> path = toSystemPath(name);
  return path && unlink(path->c_str()) == 0 ? 0 : failureAt(vm, name);
}

// ( c-addr1 u1 c-addr2 u2 -- ior )
Cell renameFile(Vm& vm, Cell from, Cell fromLength, Cell to, Cell toLength) {
  const std::string_view oldName = textAt(from, fromLength);
  const std::string_view newName = textAt(to, toLength);
  const std::optional<std::string> newPath = toSystemPath(newName);
  if (!newPath) return failureAt(vm, newName);
  const std::optional<std::string> oldPath = toSystemPath(oldName);
  return oldPath && std::rename(oldPath->c_str(), newPath->c_str()) == 0 ? 0
                                                                         : failureAt(vm, oldName);
}

// ( c-addr u -- fam ior )
Cells<2> fileStatus(Vm& vm, Cell address, Cell length) {
  const std::string_view name = textAt(address, length);
  const std::optional<std::string> path = toSystemPath(name);
  if (!path || access(path->c_str(), F_OK) != 0) return {0, failureAt(vm, name)};
  if (access(path->c_str(), W_OK) != 0) return {kReadOnly, 0};
  return {access(path->c_str(), R_OK) == 0 ? kReadWrite : kWriteOnly, 0};
}

// Calls `read` with the File or the StandardInput that `id` names. The last result is an ior.
template <std::size_t count, class Read>
Cells<count> readFrom(Vm& vm, Cell id, Read read) {
  if (File* file = findFile(vm, id)) return read(*file);
  if (id == kStandardInput) {
    vm.keyboard.expectLines();
    return read(vm.standardInput);
  }
  Cells<count> results{};
  results.back() = kBadFile;
  return results;
}

// ( c-addr u fileid -- u' ior )
Cells<2> readBytes(Vm& vm, Cell address, Cell length, Cell id) {
  const std::span<char> buffer = bytesAt(address, length);
  return readFrom<2>(vm, id, [&](auto& reader) -> Cells<2> {
    return {static_cast<Cell>(reader.read(buffer)), reader.takeReadError()};
  });
}

// ( fileid -- char ior ) The character is -1 at end of file.
Cells<2> readByte(Vm& vm, Cell id) {
  return readFrom<2>(vm, id, [](auto& reader) -> Cells<2> {
    const std::string_view bytes = reader.peek();
    if (bytes.empty()) return {-1, reader.takeReadError()};
    reader.consume(1);
    return {static_cast<unsigned char>(bytes.front()), 0};
  });
}

// A line ends at LF, CRLF or CR. A line that fills the buffer leaves its end to the next call.
template <class Reader>
Cells<3> readLineFrom(Reader& reader, Cell address, UCell capacity) {
  UCell size = 0;
  while (size < capacity) {
    const std::string_view bytes = reader.peek().substr(0, capacity - size);
    if (bytes.empty()) return {static_cast<Cell>(size), flagOf(size > 0), reader.takeReadError()};
    std::size_t count = 0;
    for (; count < bytes.size() && !endsLine(bytes[count]); ++count) {
      storeTo(address + size + count, bytes[count]);
    }
    size += count;
    reader.consume(count);
    if (count == bytes.size()) continue;
    reader.consume(1);
    if (bytes[count] == '\r' && reader.peek().starts_with('\n')) reader.consume(1);
    break;
  }
  return {static_cast<Cell>(size), flagOf(true), reader.takeReadError()};
}

// ( c-addr u fileid -- u' flag ior )
Cells<3> readLine(Vm& vm, Cell address, Cell length, Cell id) {
  return readFrom<3>(vm, id, [&](auto& reader) -> Cells<3> {
    // A terminal's user may not have typed the next byte yet, so only a file is looked ahead in.
    if (length == 0 && id != kStandardInput && reader.peek().empty()) {
      return {0, flagOf(false), reader.takeReadError()};
    }
    return readLineFrom(reader, address, length);
  });
}

// ( c-addr u fileid -- ior )
Cell writeBytes(Vm& vm, Cell address, Cell length, Cell id) {
  const std::string_view text = textAt(address, length);
  if (id == kStandardOutput) {
    vm.print(text);
    return iorOf(vm.streams.output.error());
  }
  if (id == kStandardError) {
    vm.streams.errors.write(text);
    return iorOf(vm.streams.errors.error());
  }
  File* file = findFile(vm, id);
  return file != nullptr ? file->write(text) : kBadFile;
}

// ( char fileid -- ior )
Cell emitByte(Vm& vm, Cell character, Cell id) {
  const auto byte = static_cast<char>(character);
  if (id != kStandardOutput) return writeBytes(vm, cellOf(&byte), 1, id);
  vm.streams.output.put(byte);
  vm.isAtLineStart = byte == '\n';
  return iorOf(vm.streams.output.error());
}

// ( fileid -- ior )
Cell flushFile(Vm& vm, Cell id) {
  if (id == kStandardInput) return 0;
  if (id == kStandardOutput || id == kStandardError) {
    Output& output = id == kStandardOutput ? vm.streams.output : vm.streams.errors;
    output.flush();
    return iorOf(output.error());
  }
  File* file = vm.files.find(id);
  return file != nullptr ? file->flush() : kBadFile;
}

// ( fileid -- flag )
Cell isAtEnd(Vm& vm, Cell id) {
  if (id == kStandardInput) return flagOf(vm.standardInput.hasReachedEnd());
  const File* file = findFile(vm, id);
  return flagOf(file != nullptr && file->hasReachedEnd());
}

// `offset` is -1 if errno is set.
Cells<3> toOffsetAndIor(off_t offset) { return {offset, 0, offset >= 0 ? 0 : iorOf(errno)}; }

// ( fileid -- ud ior )
Cells<3> filePosition(Vm& vm, Cell id) {
  const File* file = findFile(vm, id);
  return file != nullptr ? toOffsetAndIor(file->getPosition()) : Cells<3>{0, 0, kBadFile};
}

// ( ud fileid -- ior )
Cell repositionFile(Vm& vm, Cell low, Cell high, Cell id) {
  File* file = findFile(vm, id);
  return file != nullptr ? file->seek(high == 0 ? low : -1) : kBadFile;
}

// ( fileid -- ud ior )
Cells<3> fileSize(Vm& vm, Cell id) {
  File* file = findFile(vm, id);
  return file != nullptr ? toOffsetAndIor(file->getSize()) : Cells<3>{0, 0, kBadFile};
}

// ( ud fileid -- ior )
Cell resizeFile(Vm& vm, Cell low, Cell high, Cell id) {
  File* file = findFile(vm, id);
  return file != nullptr ? file->resize(high == 0 ? low : -1) : kBadFile;
}

constexpr Service kServices[] = {
    service<openFile>("open-file", Public | WritesNothing),
    service<createFile>("create-file", Public | WritesNothing),
    service<closeFile>("close-file", Public | WritesNothing),
    service<openPipe>("open-pipe", Public | WritesNothing),
    service<closePipe>("close-pipe", Public | WritesNothing),
    service<listDirectory>("list-directory"),
    service<deleteFile>("delete-file", Public | WritesNothing),
    service<renameFile>("rename-file", Public | WritesNothing),
    service<fileStatus>("file-status", Public | WritesNothing),
    service<readBytes>("read-file", Public),
    service<readByte>("read-byte", WritesNothing),
    service<readLine>("read-line", Public),
    service<writeBytes>("write-file", Public | WritesNothing),
    service<emitByte>("emit-file", Public | WritesNothing),
    service<flushFile>("flush-file", Public | WritesNothing),
    service<isAtEnd>("file-eof?", Public | WritesNothing),
    service<filePosition>("file-position", Public | WritesNothing),
    service<repositionFile>("reposition-file", Public | WritesNothing),
    service<fileSize>("file-size", Public | WritesNothing),
    service<resizeFile>("resize-file", Public | WritesNothing),
};

}  // namespace

constinit const ServiceTable kFileServices = kServices;

}  // namespace hotglass::forth
