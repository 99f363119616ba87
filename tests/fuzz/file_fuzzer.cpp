// Edits a golden file, repairs its checksums, and reads it in every way. A reader may throw only
// FormatError, and what it accepts must work.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "tests/file/samples.h"

namespace {

using blockbloom::test::Image;

void require(bool holds) {
  if (!holds) std::abort();
}

Image edited_sample(FuzzedDataProvider& input) {
  static const std::vector<Image> samples = [] {
    std::vector<Image> images;
    images.reserve(blockbloom::test::small_samples.size());
    for (const auto& name : blockbloom::test::small_samples) {
      images.push_back(blockbloom::test::golden(name));
    }
    return images;
  }();
  Image image = samples[input.ConsumeIntegralInRange<std::size_t>(0, samples.size() - 1)];
  const bool repair = input.ConsumeIntegral<std::uint8_t>() != 0;
  if (input.ConsumeBool()) image.resize(input.ConsumeIntegralInRange<std::size_t>(0, 8191));
  while (input.remaining_bytes() > 0 && !image.empty()) {
    const std::size_t range = input.ConsumeBool() ? 256 : image.size();  // the header, or anywhere
    const std::size_t at = input.ConsumeIntegral<std::uint16_t>() % std::min(range, image.size());
    const auto size = input.ConsumeIntegralInRange<std::size_t>(1, 8);
    input.ConsumeData(&image[at], std::min(size, image.size() - at));
  }
  if (repair) blockbloom::test::reseal(image);
  return {image.begin(), image.end()};  // with no spare capacity to hide an overrun
}

void use_index(const blockbloom::FilterFile& file) {
  static const auto numbers = blockbloom::test::counting_from(150, 96);
  static const auto strings = blockbloom::test::strings_from(150, 96);
  const blockbloom::KeyIndex index = file.index();
  std::vector<std::uint8_t> bitmap(12, 0xFF);
  index.confirm(index.key_kind() == blockbloom::IndexKeys::numbers ? blockbloom::Keys(numbers)
                                                                   : blockbloom::Keys(strings),
                bitmap);
  blockbloom::IndexBuilder copy(index.key_kind(), index.scheme());
  copy.add(index);
  const auto rebuilt = copy.build([](std::uint64_t) { return blockbloom::Plan{}; });
  require(rebuilt.index().size() == index.size());
  try {
    rebuilt.verify();
    file.verify();
  } catch (const blockbloom::FormatError&) {
    std::abort();  // the builder has read every page of one, and written the other
  }
}

void use_growing(const Image& image) {
  static const auto keys = blockbloom::test::counting_from(1000, 64);
  auto filter = blockbloom::deserialize<blockbloom::GrowingFilter>(image);
  require(filter.current_rate() <= 1);
  if (filter.plan().max_bytes > 1 << 20) return;  // it may rightly ask for all of that
  try {
    filter.insert(keys);
    require(filter.may_contain(keys.back()));
  } catch (const blockbloom::FilterFull&) {
    // Its header may say so.
  }
  require(filter.size_bytes() <= filter.plan().max_bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  const Image image = edited_sample(input);
  try {
    const auto file = blockbloom::FilterFile::view(image);
    if (file.info().kind == blockbloom::FileKind::exact) {
      use_index(file);
    } else {
      require(blockbloom::test::reloaded(image) == image);
    }
    if (file.info().kind == blockbloom::FileKind::growing) use_growing(image);
  } catch (const blockbloom::FormatError&) {
    // The one right way to refuse.
  }
  return 0;
}
