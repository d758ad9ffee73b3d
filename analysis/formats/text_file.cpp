#include "analysis/formats/text_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>

#include <boost/locale/utf.hpp>
#include <memory>

#include "support/errors.h"
#include "support/posix.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// A pipe has no size, so the limit is checked while reading too.
std::string read_bytes(const std::filesystem::path& path) {
  const auto check_size = [](std::uintmax_t size) {
    if (size <= kLargestInputMiB << 20U) return;
    throw std::runtime_error(
        fmt::format("it is larger than the limit of {} MiB", kLargestInputMiB));
  };
  const Descriptor file(check_system(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open"));
  std::string bytes;
  if (std::filesystem::is_regular_file(path)) {
    check_size(std::filesystem::file_size(path));
    bytes.reserve(std::filesystem::file_size(path));
  }
  for (std::string part; !(part = read_some(file.get())).empty();) {
    check_size(bytes.size() + part.size());
    bytes += part;
  }
  return bytes;
}

/// Returns the encoding if the bytes are UTF-16, or else null. JSON and log lines begin with ASCII,
/// so a zero byte shows UTF-16 even with no byte-order mark.
const char* utf16_encoding(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::string from_utf16(std::string bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  check_system(reinterpret_cast<std::intptr_t>(opened), "iconv_open");
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, &iconv_close);

  std::string text(bytes.size() / 2 * 3, '\0');
  char* input = bytes.data();
  char* output = text.data();
  std::size_t input_left = bytes.size();
  std::size_t output_left = text.size();
  if (iconv(opened, &input, &input_left, &output, &output_left) == static_cast<std::size_t>(-1)) {
    throw std::runtime_error(
        fmt::format("byte {}: cut off, or not valid {}", bytes.size() - input_left, encoding));
  }
  text.resize(text.size() - output_left);
  return text;
}

/// Google Benchmark passes a program's bytes through, whatever their encoding.
std::string with_stray_bytes_as_latin1(std::string bytes) {
  namespace utf = boost::locale::utf;
  std::string text;
  auto copied = bytes.begin();
  for (auto next = copied, end = next; next != bytes.end(); next = end) {
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(end, bytes.end()))) continue;
    text.append(copied, next);
    utf::utf_traits<char>::encode(static_cast<unsigned char>(*next), std::back_inserter(text));
    copied = end = next + 1;
  }
  if (text.empty()) return bytes;
  return text.append(copied, bytes.end());
}

std::string decode(std::string bytes) {
  if (bytes.starts_with("\x1F\x8B")) throw std::runtime_error("it is compressed with gzip");
  if (const char* encoding = utf16_encoding(bytes)) bytes = from_utf16(std::move(bytes), encoding);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  while (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
  if (trimmed(bytes).empty()) throw std::runtime_error("the file is empty");
  return with_stray_bytes_as_latin1(std::move(bytes));
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path) {
  try {
    return decode(read_bytes(path));
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.code().message()));
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace graphbench
