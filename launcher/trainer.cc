#include "launcher/trainer.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/status/status_macros.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "launcher/resident_memory.h"
#include "launcher/source_places.h"
#include "model/format/trainer_bytes.h"
#include "validation/errors.h"

namespace cogd {
namespace {

constexpr int kPollMillis = 100;

// A file that lives in memory and has no name, so nothing is left behind after a crash.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  // `what` names the contents in an error.
  absl::Status Write(std::string_view what, absl::FunctionRef<void(std::ostream&)> write) const {
    std::ofstream stream(Path(), std::ios::binary);
    write(stream);
    stream.close();
    if (stream) return absl::OkStatus();
    const int error = errno;
    return absl::ErrnoToStatus(error, absl::StrCat("cannot pass ", what, " to cogd-train"));
  }

  std::string Read() const {
    return (std::ostringstream() << std::ifstream(Path(), std::ios::binary).rdbuf()).str();
  }

 private:
  std::string Path() const { return absl::StrCat("/proc/self/fd/", descriptor_); }

  int descriptor_ = memfd_create("cogd-train", MFD_CLOEXEC);
};

// `streams` become its standard input, output and error.
absl::StatusOr<pid_t> Spawn(std::vector<std::string> words, const std::array<int, 3>& streams) {
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("cogd-train");
  std::vector<char*> arguments = {program.data()};
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  }
  // The trainer gets its own process group, so that Ctrl-C reaches only cogd, which then hands the
  // job back.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  pid_t child = 0;
  const int error =
      posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    return absl::InternalError(absl::StrCat("cannot start ", program, ": ", std::strerror(error)));
  }
  return child;
}

// A GPU may be lost, or full of another program's data, while the data set is fine.
bool IsDeviceError(std::string_view cause) {
  constexpr std::array kWords = {"CUDA", "CUBLAS", "CUSPARSE", "cuDNN"};
  return std::ranges::any_of(kWords,
                             [&](const char* word) { return absl::StrContains(cause, word); }) ||
         cause.starts_with("device \"cuda\"");
}

// What the trainer has said on its standard error.
class Messages {
 public:
  // Waits briefly for more. Returns false once the trainer has closed its end.
  bool ReadMore(int pipe) {
    pollfd readable = {.fd = pipe, .events = POLLIN};
    if (poll(&readable, 1, kPollMillis) <= 0) return true;
    std::array<char, 4096> buffer;
    const ssize_t size = read(pipe, buffer.data(), buffer.size());
    if (size <= 0) return false;
    for (const char letter : std::string_view(buffer.data(), size)) {
      if (letter == '\n') {
        TakeLine(std::exchange(unfinished_, {}));
      } else {
        unfinished_ += letter;
      }
    }
    return true;
  }

  const Progress& progress() const { return progress_; }

  absl::Status Explain(int wait_status) const {
    if (IsDeviceError(cause_)) return absl::UnavailableError(cause_);
    if (!cause_.empty()) return absl::InternalError(cause_);
    if (!WIFSIGNALED(wait_status)) return absl::InternalError("cogd-train failed: " + last_remark_);
    return absl::UnavailableError(
        absl::StrCat("cogd-train was killed by signal ", WTERMSIG(wait_status),
                     WTERMSIG(wait_status) == SIGKILL ? "; it may have run out of memory" : ""));
  }

 private:
  void TakeLine(std::string_view line) {
    if (absl::ConsumePrefix(&line, "progress ")) {
      std::istringstream(std::string(line)) >> progress_.stage >> progress_.done;
    } else if (absl::ConsumePrefix(&line, "error ")) {
      cause_ = WithoutSourcePlaces(line);
    } else {
      // A library may write in any encoding.
      last_remark_ = absl::CHexEscape(WithoutSourcePlaces(line));
    }
  }

  std::string unfinished_;
  Progress progress_ = {.stage = "starting"};
  std::string cause_;
  std::string last_remark_;
};

// Runs cogd-train to its end, and returns its standard output.
absl::StatusOr<std::string> Follow(std::vector<std::string> arguments, const MemoryFile& input,
                                   const TrainerOptions& options,
                                   absl::FunctionRef<bool(const Progress&)> keep_going) {
  const MemoryFile output;
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) {
    return absl::ErrnoToStatus(errno, "cannot start cogd-train");
  }
  const absl::Cleanup close_pipe = [&] { close(pipe_ends[0]); };
  const absl::StatusOr<pid_t> child =
      Spawn(std::move(arguments), {input.descriptor(), output.descriptor(), pipe_ends[1]});
  close(pipe_ends[1]);
  ABSL_RETURN_IF_ERROR(child.status());

  // If the machine runs out of memory, the kernel should kill the trainer first.
  std::ofstream(absl::StrCat("/proc/", *child, "/oom_score_adj")) << 1000;
  Messages messages;
  StarvationMeter meter(*child);
  absl::Status stop;
  while (stop.ok() && messages.ReadMore(pipe_ends[0])) {
    if (!keep_going(messages.progress())) stop = absl::CancelledError("training was stopped");
    if (const std::optional<Starvation> starvation = meter.Check();
        starvation && options.on_starvation) {
      options.on_starvation(*starvation);
    }
    if (options.max_bytes > 0 && ResidentBytes(*child) > options.max_bytes) {
      stop = absl::ResourceExhaustedError(absl::StrCat(
          "training needs more than ", options.max_bytes >> 20, " MB; raise --job-memory-mb"));
    }
  }
  if (!stop.ok()) kill(*child, SIGKILL);
  int wait_status = 0;
  waitpid(*child, &wait_status, 0);
  ABSL_RETURN_IF_ERROR(stop);
  if (wait_status != 0) return messages.Explain(wait_status);
  return output.Read();
}

}  // namespace

absl::StatusOr<std::string> RunTrainer(const DataSet& data, const Queries& queries,
                                       const TrainerOptions& options,
                                       absl::FunctionRef<bool(const Progress&)> keep_going) {
  const MemoryFile input;
  const Encodings none;
  ABSL_RETURN_IF_ERROR(input.Write("the data set", [&](std::ostream& out) {
    WriteTrainerInput(
        out, data, queries,
        {options.device, options.seed, options.model, options.ablation, options.only_predicts},
        options.start, options.encodings != nullptr ? *options.encodings : none);
  }));
  return Follow({}, input, options, keep_going);
}

absl::StatusOr<EncodingResult> RunEncoder(const EncodingTask& task, const TrainerOptions& options,
                                          absl::FunctionRef<bool(const Progress&)> keep_going) {
  const MemoryFile input;
  ABSL_RETURN_IF_ERROR(
      input.Write("the texts", [&](std::ostream& out) { WriteEncodingTask(out, task); }));
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, Follow({"--encode"}, input, options, keep_going));
  return Catching(absl::StatusCode::kInternal, [&] { return DecodeEncodingResult(bytes); });
}

absl::StatusOr<DeviceChoice> ChooseDevice(const std::string& requested) {
  if (requested == "cpu") return DeviceChoice{"cpu", "--device is cpu"};
  const absl::StatusOr<std::string> obstacle =
      Follow({"--try", requested}, MemoryFile(), {}, [](const Progress&) { return true; });
  if (!obstacle.ok() && requested != "auto") return obstacle.status();
  if (!obstacle.ok()) return DeviceChoice{"cpu", std::string(obstacle.status().message())};
  if (!obstacle->empty()) return DeviceChoice{"cpu", *obstacle};
  return DeviceChoice{"cuda", "a GPU has passed a trial"};
}

}  // namespace cogd
