#include "tools/cli/input/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <array>
#include <new>

#include "tools/cli/input/input_error.h"

namespace blockbloom::cli {
namespace {

class DecodedStream final : public Stream {
 public:
  DecodedStream(Stream& encoded, const char* encoding)
      : Stream(encoded.name()), encoded_(encoded), encoding_(encoding) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding, &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
    if (U_FAILURE(status)) throw std::bad_alloc();
  }

  bool ready_by(std::chrono::steady_clock::time_point deadline) override {
    return !encoded_.ahead().empty() || encoded_.ready_by(deadline);
  }

 private:
  std::size_t fetch(std::span<char> out) override {
    char* target = out.data();
    while (true) {
      const std::string_view in = encoded_.ahead();
      const char* source = in.data();
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, target + out.size(), &source,
                     source + in.size(), pivot_.data(), &pivot_source_, &pivot_target_,
                     pivot_.data() + pivot_.size(), /*reset=*/0,
                     /*flush=*/static_cast<UBool>(encoded_.ended()), &status);
      encoded_.skip(static_cast<std::size_t>(source - in.data()));
      if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) {
        throw InputError(
            name(), "it starts as " + encoding_ + ", but is cut off or goes on as something else");
      }
      if (target != out.data() || encoded_.ended()) {
        return static_cast<std::size_t>(target - out.data());
      }
      encoded_.look_further();
    }
  }

  Stream& encoded_;
  std::string encoding_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
};

icu::UnicodeString from_utf8(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
}

}  // namespace

std::unique_ptr<Stream> decode_by_byte_order_mark(Stream& stream) {
  const std::string_view start = stream.ahead().substr(0, 4);
  std::int32_t mark_bytes = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* found = ucnv_detectUnicodeSignature(
      start.data(), static_cast<std::int32_t>(start.size()), &mark_bytes, &status);
  const std::string_view encoding = found != nullptr ? found : "";
  // UTF-7's mark is plain ASCII, which a list of Base64 strings could start with.
  if (encoding.empty() || encoding == "UTF-7") return nullptr;
  stream.skip(static_cast<std::size_t>(mark_bytes));
  return encoding == "UTF-8" ? nullptr : std::make_unique<DecodedStream>(stream, found);
}

std::string folded_name(std::string_view name) {
  UErrorCode status = U_ZERO_ERROR;
  // A static, because ThreadSanitizer cannot see ICU's own guard.
  static const icu::Normalizer2* const folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (folder == nullptr) throw std::bad_alloc();
  std::string folded;
  return folder->normalize(from_utf8(name), status).trim().toUTF8String(folded);
}

std::string printable(std::string_view text) {
  constexpr std::int32_t max_characters = 60;
  const icu::UnicodeString all = from_utf8(text.substr(0, U8_MAX_LENGTH * (max_characters + 1)));
  const std::int32_t end = all.moveIndex32(0, max_characters);
  icu::UnicodeString shown;
  for (std::int32_t i = 0; i < end; i = all.moveIndex32(i, 1)) {
    const UChar32 c = all.char32At(i);
    shown.append(u_isprint(c) != 0 ? c : u_isspace(c) != 0 ? ' ' : 0xFFFD);
  }
  std::string result;
  shown.toUTF8String(result);
  return end < all.length() ? result + "..." : result;
}

}  // namespace blockbloom::cli
