#include "cli/output_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "cli/languages.h"
#include "support/descriptor_io.h"
#include "support/format.h"

namespace hotglass::cli {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kReadBits = S_IRUSR | S_IRGRP | S_IROTH;

[[noreturn]] void throwWriteError(const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

// If `path` is an entry of /proc/self/fd, returns its number.
std::optional<int> findOwnDescriptor(const fs::path& path) {
  std::error_code error;
  if (!fs::is_symlink(path, error) || !fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
    return std::nullopt;
  }
  return std::stoi(path.filename());
}

// Follows links in the last component, to a file that need not exist or to an open descriptor.
fs::path resolveLinks(const std::string& path) {
  constexpr int kMaxLinkCount = 40;
  fs::path target = path;
  std::error_code error;
  for (int count = 0; fs::is_symlink(target, error) && !findOwnDescriptor(target); ++count) {
    if (count == kMaxLinkCount) throwWriteError(path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

// Returns an errno value, or 0.
int writeAndClose(int descriptor, std::string_view contents) {
  const int error = writeAll(descriptor, contents);
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

// Gives `descriptor` the owner, access control list and mode of the file `source`. Where one cannot
// be copied, the group loses its access, so that nobody gains any.
void copyPermissions(const fs::path& source, const struct stat& status, int descriptor,
                     FileKind kind) {
  constexpr const char* kAclName = "system.posix_acl_access";
  constexpr uid_t kSameOwner = -1;
  std::vector<char> acl(XATTR_SIZE_MAX);
  const ssize_t aclSize = getxattr(source.c_str(), kAclName, acl.data(), acl.size());
  fremovexattr(descriptor, kAclName);  // The directory's default.
  const bool keepsGroup =
      (fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
       fchown(descriptor, kSameOwner, status.st_gid) == 0) &&
      (aclSize <= 0 || fsetxattr(descriptor, kAclName, acl.data(), aclSize, 0) == 0);

  mode_t mode = status.st_mode & (keepsGroup ? ACCESSPERMS : S_IRWXU | S_IRWXO);
  if (kind == FileKind::Program) mode |= (mode & kReadBits) >> 2;  // Each reader may execute it.
  fchmod(descriptor, mode);
}

// Returns an errno value, or 0.
int replaceRegularFile(const fs::path& target, std::string_view contents, FileKind kind) {
  struct stat status{};
  const bool exists = stat(target.c_str(), &status) == 0;
  const mode_t newFileMode = kind == FileKind::Program ? ACCESSPERMS : DEFFILEMODE;
  const fs::path temporary = target.parent_path() / formatted(".hotglass-{:08x}.tmp", arc4random());
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              exists ? S_IRUSR | S_IWUSR : newFileMode);
  if (descriptor < 0) return errno;
  if (exists) copyPermissions(target, status, descriptor, kind);

  int error = writeAndClose(descriptor, contents);
  if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

}  // namespace

void checkIsNoSource(const Arguments& arguments, std::string_view option) {
  const std::optional<std::string> target = arguments.value(option);
  std::error_code missing;
  if (!target || !std::filesystem::is_regular_file(*target, missing)) return;
  const auto isTarget = [&](const std::string& operand) {
    return std::filesystem::equivalent(operand, *target, missing);
  };
  if (hasSourceExtension(*target) || std::ranges::any_of(arguments.operands(), isTarget)) {
    throw UsageError(formatted("{0} {1} would overwrite the source; {0} takes the file to write",
                               option, *target));
  }
}

int openOutputFile(const std::string& path) {
  const std::optional<int> original = findOwnDescriptor(resolveLinks(path));
  const int descriptor =
      original ? fcntl(*original, F_DUPFD_CLOEXEC, 0)
               : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
  if (descriptor < 0) throwWriteError(path, errno);
  return descriptor;
}

void replaceFile(const std::string& path, std::string_view contents, FileKind kind) {
  const fs::path target = resolveLinks(path);
  std::error_code missing;
  const bool isStream = findOwnDescriptor(target) || fs::is_other(path, missing);
  const int error = isStream ? writeAndClose(openOutputFile(path), contents)
                             : replaceRegularFile(target, contents, kind);
  if (error != 0) throwWriteError(path, error);
}

}  // namespace hotglass::cli
