#include <filesystem>
#include <stdexcept>
#include <string>

#include <dlfcn.h>

#include "model/networks/networks.h"

namespace cogd {

const Networks& LoadNetworks() {
  static const Networks* const networks = [] {
    const std::filesystem::path path =
        std::filesystem::read_symlink("/proc/self/exe").parent_path() /
        "../lib/cogd/cogd-networks.so";
    void* module = dlopen(path.c_str(), RTLD_LAZY);
    const void* table = module == nullptr ? nullptr : dlsym(module, "cogd_networks");
    if (table == nullptr)
      throw std::runtime_error(std::string("cannot load LibTorch: ") + dlerror());
    return static_cast<const Networks*>(table);
  }();
  return *networks;
}

}  // namespace cogd
