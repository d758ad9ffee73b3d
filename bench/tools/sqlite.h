#pragma once

#include <filesystem>
#include <vector>

#include "support/shared_library.h"

namespace graphbench::runner {

/// A database, read through the SQLite that comes with nsys or with the system. It is loaded at run
/// time, so that only those who use nsys need it.
class Sqlite {
 public:
  /// Throws LibraryError if there is no SQLite, and std::runtime_error for any other trouble.
  Sqlite(const std::filesystem::path& file, const std::filesystem::path& nsys_folder);

  using Record = std::vector<std::string>;
  /// NULL reads as an empty text.
  std::vector<Record> query(const std::string& sql) const;

 private:
  SharedLibrary library_;
  std::unique_ptr<void, int (*)(void*)> database_;
};

}  // namespace graphbench::runner
