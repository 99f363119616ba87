// Chooses among the kernels that this CPU can run.

#include <cstdlib>
#include <string>

#include "blockbloom/error.h"
#include "blockbloom/kernel.h"
#include "simd/kernels.h"

namespace blockbloom {
namespace {

const simd::Kernels* kernels_named(std::string_view name, std::string_view asker) {
  std::string names;
  for (const simd::Kernels* kernels : simd::runnable_kernels()) {
    if (kernels->name == name) return kernels;
    names.append(names.empty() ? "" : ", ").append(kernels->name);
  }
  throw InvalidArgument(std::string(asker) + " names the kernel \"" + std::string(name) +
                        "\", but those that run here are: " + names);
}

}  // namespace

constinit std::atomic<const simd::Kernels*> simd::chosen_kernels = nullptr;

const simd::Kernels& simd::kernels() {
  if (chosen_kernels.load(std::memory_order_relaxed) == nullptr) {
    const char* name = std::getenv("BLOCKBLOOM_TARGET");
    const Kernels* first_choice = name != nullptr && *name != '\0'
                                      ? kernels_named(name, "BLOCKBLOOM_TARGET")
                                      : runnable_kernels().front();
    const Kernels* none = nullptr;
    chosen_kernels.compare_exchange_strong(none, first_choice);
  }
  return running_kernels();
}

std::string_view kernel_name() { return simd::kernels().name; }

std::vector<std::string_view> supported_kernels() {
  std::vector<std::string_view> names;
  for (const simd::Kernels* kernels : simd::runnable_kernels()) names.push_back(kernels->name);
  return names;
}

void force_kernel(std::string_view name) {
  simd::chosen_kernels = kernels_named(name, "force_kernel");
}

}  // namespace blockbloom
