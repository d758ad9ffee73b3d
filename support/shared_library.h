#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace graphbench {

class LibraryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A library opened with dlopen. It stays mapped to the end of the process, because the driver
/// and CUPTI run threads and exit handlers of their own.
class SharedLibrary {
 public:
  /// Throws LibraryError with the loader's message.
  explicit SharedLibrary(const std::string& name_or_path);

  /// Null if the library has no such symbol.
  template <typename Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(find_address(name));
  }

  /// Throws LibraryError if the library has no such symbol.
  template <typename Function>
  Function* get(const char* name) const {
    auto* function = find<Function>(name);
    if (function == nullptr) throw LibraryError(path() + " has no function " + name);
    return function;
  }

  /// The file that the loader chose, with links resolved.
  [[nodiscard]] std::string path() const;

 private:
  struct Close {
    void operator()(void* handle) const;
  };
  void* find_address(const char* name) const;

  std::unique_ptr<void, Close> handle_;
};

/// The program or library that this function was linked into.
std::filesystem::path file_of_this_code();

/// The files mapped into this process whose names begin with `prefix`, each once.
std::vector<std::string> mapped_files(std::string_view prefix);

}  // namespace graphbench
