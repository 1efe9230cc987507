#include "cli/tables/disk_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/status/status_macros.h>
#include <absl/strings/str_cat.h>
#include <iconv.h>

namespace cogd {
namespace {

constexpr size_t kBlockBytes = 1 << 16;

absl::Status TemporaryFileError() {
  return absl::ErrnoToStatus(errno, "cannot write a temporary file; set TMPDIR to another folder");
}

}  // namespace

DiskFile::DiskFile(std::string name, FILE* file) : name_(std::move(name)), file_(file, fclose) {}

absl::StatusOr<DiskFile> DiskFile::Open(const std::string& path) {
  const bool is_input = path == "-";
  FILE* opened = is_input ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path.c_str(), "rbe");
  if (opened == nullptr) return absl::ErrnoToStatus(errno, "cannot read " + path);
  DiskFile file(is_input ? "standard input" : path, opened);
  struct stat facts{};
  if (is_input || fstat(fileno(opened), &facts) != 0 || !S_ISREG(facts.st_mode)) {
    return file.Drained();
  }
  file.size_ = facts.st_size;
  return file;
}

absl::StatusOr<DiskFile> DiskFile::Temporary(std::string name) {
  std::string path = std::filesystem::temp_directory_path() / "cogd-XXXXXX";
  FILE* opened = fdopen(mkstemp(path.data()), "w+b");
  if (opened == nullptr) return TemporaryFileError();
  unlink(path.c_str());
  return DiskFile(std::move(name), opened);
}

absl::StatusOr<DiskFile> DiskFile::Drained() const {
  ABSL_ASSIGN_OR_RETURN(DiskFile copy, Temporary(name_));
  std::string block(kBlockBytes, '\0');
  while (const ssize_t count = read(fileno(file_.get()), block.data(), block.size())) {
    if (count < 0) return absl::ErrnoToStatus(errno, "cannot read " + name_);
    ABSL_RETURN_IF_ERROR(copy.Append(std::string_view(block).substr(0, count)));
  }
  return copy;
}

absl::Status DiskFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fileno(file_.get()), bytes.data(), bytes.size());
    if (count < 0) return TemporaryFileError();
    bytes.remove_prefix(count);
    size_ += count;
  }
  return absl::OkStatus();
}

absl::Status DiskFile::Read(int64_t offset, size_t count, std::string& out) const {
  size_t filled = out.size();
  out.resize(filled + std::min<size_t>(count, size_ - offset));
  while (filled < out.size()) {
    const ssize_t got = pread(fileno(file_.get()), &out[filled], out.size() - filled, offset);
    if (got <= 0) return absl::ErrnoToStatus(got < 0 ? errno : EIO, "cannot read " + name_);
    filled += got;
    offset += got;
  }
  return absl::OkStatus();
}

absl::StatusOr<DiskFile> DiskFile::Decoded(const std::string& encoding) const {
  iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(decoder) == -1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--encoding \"", encoding, "\" is unknown; try windows-1252, latin1 or utf-16"));
  }
  const absl::Cleanup close = [decoder] { iconv_close(decoder); };
  ABSL_ASSIGN_OR_RETURN(DiskFile copy, Temporary(name_));
  std::string bytes;
  std::string text(kBlockBytes, '\0');
  for (int64_t offset = 0; offset < size_;) {
    bytes.clear();
    ABSL_RETURN_IF_ERROR(Read(offset, kBlockBytes / 16, bytes));
    char* in = bytes.data();
    char* out = text.data();
    size_t unread = bytes.size();
    size_t room = text.size() - 1;
    iconv(decoder, &in, &unread, &out, &room);
    if (unread == bytes.size()) {
      *out++ = '\xFF';
      ++in;
    }
    offset += in - bytes.data();
    ABSL_RETURN_IF_ERROR(copy.Append({text.data(), out}));
  }
  return copy;
}

std::string DiskFile::SystemPath() const { return absl::StrCat("/dev/fd/", fileno(file_.get())); }

}  // namespace cogd
