#include "bench/tools/sqlite.h"

#include <span>

namespace graphbench::runner {
namespace {

SharedLibrary open_library(const std::filesystem::path& nsys_folder) {
  constexpr const char* kName = "libsqlite3.so.0";
  try {
    return SharedLibrary(kName);
  } catch (const LibraryError&) {
    return SharedLibrary(nsys_folder / kName);
  }
}

int add_record(void* records, int columns, char** values, char** /*names*/) noexcept {
  try {
    Sqlite::Record& record = static_cast<std::vector<Sqlite::Record>*>(records)->emplace_back();
    for (const char* value : std::span(values, columns))
      record.emplace_back(value != nullptr ? value : "");
    return 0;
  } catch (const std::exception&) {
    return 1;
  }
}

}  // namespace

Sqlite::Sqlite(const std::filesystem::path& file, const std::filesystem::path& nsys_folder)
    : library_(open_library(nsys_folder)),
      database_(nullptr, library_.get<int(void*)>("sqlite3_close")) {
  constexpr int kReadOnly = 1;
  void* opened = nullptr;
  const int result = library_.get<int(const char*, void**, int, const char*)>("sqlite3_open_v2")(
      file.c_str(), &opened, kReadOnly, nullptr);
  database_.reset(opened);
  if (result != 0) throw std::runtime_error("cannot open " + file.string());
}

std::vector<Sqlite::Record> Sqlite::query(const std::string& sql) const {
  std::vector<Record> records;
  auto* execute =
      library_.get<int(void*, const char*, decltype(&add_record), void*, char**)>("sqlite3_exec");
  if (execute(database_.get(), sql.c_str(), add_record, &records, nullptr) != 0) {
    throw std::runtime_error(library_.get<const char*(void*)>("sqlite3_errmsg")(database_.get()));
  }
  return records;
}

}  // namespace graphbench::runner
