// Chooses among the kernels that this CPU can run.

#include <array>
#include <cstdlib>
#include <mutex>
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

constinit std::mutex choosing;
constinit std::array<detail::SingleKeyCalls, all_layouts.size()> calls_by_layout{};

void choose(const simd::Kernels* kernels) {
  for (std::size_t i = 0; i < calls_by_layout.size(); ++i) {
    calls_by_layout[i].probe = kernels->layouts[i].probe_one;
    calls_by_layout[i].insert = kernels->layouts[i].insert_one;
  }
  simd::chosen_kernels = kernels;
}

}  // namespace

constinit std::atomic<const simd::Kernels*> simd::chosen_kernels = nullptr;

const simd::Kernels& simd::kernels() {
  if (chosen_kernels == nullptr) {
    const char* name = std::getenv("BLOCKBLOOM_TARGET");
    const Kernels* first_choice = name != nullptr && *name != '\0'
                                      ? kernels_named(name, "BLOCKBLOOM_TARGET")
                                      : runnable_kernels().front();
    const std::scoped_lock lock(choosing);
    if (chosen_kernels == nullptr) choose(first_choice);
  }
  return running_kernels();
}

const detail::SingleKeyCalls& simd::single_key_calls(Layout layout) {
  return calls_by_layout[static_cast<std::size_t>(layout)];
}

std::string_view kernel_name() { return simd::kernels().name; }

std::vector<std::string_view> supported_kernels() {
  std::vector<std::string_view> names;
  for (const simd::Kernels* kernels : simd::runnable_kernels()) names.push_back(kernels->name);
  return names;
}

void force_kernel(std::string_view name) {
  const std::scoped_lock lock(choosing);
  choose(kernels_named(name, "force_kernel"));
}

}  // namespace blockbloom
