#include "bench/subjects/rebuilt.h"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "blockbloom/kernel.h"

namespace blockbloom::bench {
namespace {

std::vector<Build> load_builds() {
  const bool has_avx2 = std::ranges::count(supported_kernels(), "avx2") != 0;
  std::vector<Build> loaded;
  for (const std::filesystem::path path : {BENCH_MODULES}) {
    const std::string name = path.stem();
    if (name.ends_with("avx2") && !has_avx2) continue;
    void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const symbol = module != nullptr ? dlsym(module, "describe_build") : nullptr;
    if (symbol == nullptr) throw std::runtime_error(dlerror());
    Build& build = loaded.emplace_back();
    reinterpret_cast<decltype(&describe_build)>(symbol)(build);
    build.name = name;
    for (Design& peer : build.peers) peer.name += "@" + name;
  }
  return loaded;
}

}  // namespace

const std::vector<Build>& builds() {
  static const std::vector<Build> loaded = load_builds();
  return loaded;
}

std::vector<Design> peers(const std::vector<std::string>& families, std::string_view ending) {
  std::vector<Design> found;
  for (const Build& build : builds()) {
    for (const Design& peer : build.peers) {
      if (build.name.ends_with(ending) && std::ranges::count(families, peer.family()) != 0) {
        found.push_back(peer);
      }
    }
  }
  return found;
}

}  // namespace blockbloom::bench
