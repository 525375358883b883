#include "lang/forth/io/inputs.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "lang/forth/io/paths.h"
#include "lang/forth/vm/vm.h"

namespace hotglass::forth {
namespace {

constexpr Cell kStringSourceId = -1;

std::string_view getFirstLine(std::string_view text) {
  return {text.begin(), std::find_if(text.begin(), text.end(), endsLine)};
}

std::string canonical(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(toSystemPath(path).value_or("").c_str(), resolved) != nullptr ? resolved : path;
}

// Returns an ior.
Cell readRest(File& file, std::string& text) {
  for (std::string_view chunk; !(chunk = file.peek()).empty(); file.consume(chunk.size())) {
    if (text.size() + chunk.size() > kMaxSourceBytes) return iorOf(EFBIG);
    text += chunk;
  }
  return file.takeReadError();
}

}  // namespace

Cell Inputs::pushString(Cell address, Cell length) {
  return push({}, {.buffer = {length, address}, .sourceId = kStringSourceId});
}

Cell Inputs::pushText(std::shared_ptr<const Source> source) {
  if (openTexts_ == kMaxOpenTexts) return kNestedTooDeeply;
  const std::string_view text = source->text;
  const std::size_t firstLine = text.starts_with("#!") ? getFirstLine(text).size() : 0;
  const Frame frame{.text = text, .nextLine = firstLine};
  if (const Cell failure = push(frame, {.sourceId = kStringSourceId})) return failure;
  frames_.back().name = copies_.add(source->name);
  frames_.back().text = copies_.add(text);
  frames_.back().source = vm_.sources.add(std::move(source));
  ++openTexts_;
  return 0;
}

Cell Inputs::pushFile(Cell id) {
  File* file = vm_.files.find(id);
  if (file == nullptr) return iorOf(EBADF);
  std::string text;
  Cell failure = readRest(*file, text);
  if (failure == 0) failure = pushText(makeSource(file->getPath(), std::move(text)));
  if (failure != 0) {
    vm_.explain(failure, file->getPath());
    vm_.files.close(id);
    return failure;
  }

  Frame& frame = frames_.back();
  frame.file = vm_.registers.input.sourceId = id;
  frame.fileOffset = file->getPosition() - static_cast<Cell>(frame.text.size());
  if (!wasIncluded(id)) included_.push_back({canonical(file->getPath()), vm_.words.size()});
  return 0;
}

Cell Inputs::push(Frame frame, const InputRegisters& registers) {
  if (depth() == kMaxDepth) return kNestedTooDeeply;
  frame.name = getSourceName();
  frame.outerPlace = place();
  frame.outerRegisters = std::exchange(vm_.registers.input, registers);
  frame.returnPointer = vm_.rp;
  frames_.push_back(frame);
  ++depth_;
  return 0;
}

void Inputs::popTo(std::size_t depth) {
  for (; depth_ > std::max<std::size_t>(depth, 1); frames_.pop_back(), --depth_) {
    const Frame& frame = frames_.back();
    vm_.registers.input = frame.outerRegisters;
    if (frame.source == 0) continue;
    --openTexts_;
    if (frame.file != 0) vm_.files.close(frame.file);
    // A host may evaluate text without end. Keep only what some definition points into.
    if (frame.source == vm_.sources.size() && !isPointedInto(frame.source)) {
      vm_.sources.removeLast();
      copies_.remove(frame.name);
      copies_.remove(frame.text);
    }
  }
}

// Whatever came from the newest source and is still there is the newest of its kind.
bool Inputs::isPointedInto(std::uint32_t newestSource) const {
  return vm_.code.draftWord() != kInvalid<WordId> ||
         vm_.words[WordId{vm_.words.size() - 1}].place.source == newestSource ||
         vm_.code.originOf(vm_.code.size() - 1).place.source == newestSource;
}

bool Inputs::refill() {
  Frame& frame = frames_.back();
  if (std::exchange(frame.fileIsLent, false)) {
    if (const File* file = vm_.files.find(frame.file)) {
      frame.nextLine = file->getPosition() - frame.fileOffset;
    }
  }
  InputRegisters& input = vm_.registers.input;
  if (frame.nextLine >= frame.text.size() && (depth() > 1 || !extendUserInput())) {
    // A string keeps its parse area, and so does a host's text of one line.
    if (input.sourceId != kStringSourceId || frame.lineStart > 0) {
      frame.lineStart = frame.text.size();
      input.buffer.length = input.toIn = 0;
    }
    return false;
  }

  frame.lineStart = frame.nextLine;
  const std::string_view rest = frame.text.substr(frame.lineStart);
  const std::string_view line = getFirstLine(rest);
  frame.nextLine += line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);

  input.buffer = {static_cast<Cell>(line.size()), cellOf(line.data())};
  input.token = {0, input.buffer.address};
  input.toIn = 0;
  return true;
}

// The user's lines add up to one text, so that errors and LOCATE can point into earlier ones.
bool Inputs::extendUserInput() {
  std::string line;
  vm_.keyboard.expectLines();
  if (!(readUserLine ? readUserLine(line) : vm_.standardInput.readSourceLine(line))) return false;
  line += '\n';

  Frame& frame = frames_.front();
  if (!userInput_ || userInput_->text.size() + line.size() > kMaxSourceBytes) {
    userInput_ = std::make_shared<Source>(*makeSource("<stdin>", line));
    frame.source = vm_.sources.add(userInput_);
    frame.name = copies_.add(userInput_->name);
    frame.text = copies_.add(userInput_->text);
    frame.nextLine = 0;
  } else {
    userInput_->text += line;
    frame.text = copies_.append(frame.text, line);
  }
  return true;
}

bool Inputs::returnToLine(UCell start) {
  Frame& frame = frames_.back();
  if (start == frame.lineStart) return true;
  if (start >= frame.text.size()) return false;
  frame.nextLine = start;
  frame.fileIsLent = false;
  return refill();
}

void Inputs::seekPastCurrentLine() {
  Frame& frame = frames_.back();
  File* file = vm_.files.find(frame.file);
  if (file == nullptr || frame.fileIsLent || frame.fileOffset < 0) return;
  frame.fileIsLent = true;
  file->seek(frame.fileOffset + std::min(frame.nextLine, frame.text.size()));
}

Place Inputs::place() const {
  const Frame& frame = frames_.back();
  const StringRegister& token = vm_.registers.input.token;
  const UCell offset = static_cast<UCell>(token.address) - cellOf(frame.text.data());
  if (frame.source == 0 || offset > frame.text.size()) return frame.outerPlace;
  return {frame.source, static_cast<std::uint32_t>(offset),
          static_cast<std::uint32_t>(token.length)};
}

Files::OpenResult Inputs::openIncluded(const std::string& name) {
  const auto includer = std::find_if(frames_.rbegin(), frames_.rend(),
                                     [](const Frame& frame) { return frame.file != 0; });
  if (includer != frames_.rend() && !isAbsolutePath(name)) {
    const std::string& path = vm_.sources[includer->source]->name;
    const std::string directory = path.substr(0, path.rfind('/') + 1);
    const Files::OpenResult result = vm_.files.open(directory + name, O_RDONLY);
    if (result.ior == 0 || result.ior == kUserInterrupt) return result;
  }
  return vm_.files.open(name, O_RDONLY);
}

bool Inputs::wasIncluded(Cell id) const {
  const File* file = vm_.files.find(id);
  if (file == nullptr) return false;
  const std::string path = canonical(file->getPath());
  return std::any_of(included_.begin(), included_.end(),
                     [&](const Included& included) { return included.path == path; });
}

void Inputs::forgetIncludedAfter(std::uint32_t wordCount) {
  std::erase_if(included_, [&](const Included& file) { return file.wordCount > wordCount; });
}

}  // namespace hotglass::forth
