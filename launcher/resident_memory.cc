#include "launcher/resident_memory.h"

#include <unistd.h>

#include <fstream>
#include <string>

namespace cogd {

int64_t ResidentBytes(pid_t process) {
  int64_t pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace cogd
