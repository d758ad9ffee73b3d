#include "bench/tap/python_stack.h"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "bench/protocol/python_layout.h"
#include "support/wide_text.h"

namespace graphbench::tap {
namespace {

using protocol::PythonLayout;

template <typename Type>
Type* python_symbol(const char* name) {
  return reinterpret_cast<Type*>(dlsym(RTLD_DEFAULT, name));
}

const PythonLayout* layout_of_own_python() {
  auto* get_version = python_symbol<const char*()>("Py_GetVersion");
  if (get_version == nullptr || python_symbol<void>(protocol::kSymbolOfNoGil) != nullptr ||
      !std::string_view(get_version()).starts_with("3."))
    return nullptr;
  return protocol::find_python_layout(std::atoi(get_version() + 2));
}

/// None of these allocates or locks. They are found as the tap loads, since finding one later
/// could wait for a thread that is loading a library.
const struct {
  const PythonLayout* layout = layout_of_own_python();
  const void* code_type = python_symbol<void>("PyCode_Type");
  int (*is_running)() = python_symbol<int()>("Py_IsInitialized");
  void* (*thread_state)() = python_symbol<void*()>("PyGILState_GetThisThreadState");
  int (*line_of_frame)(const void*) = python_symbol<int(const void*)>("PyFrame_GetLineNumber");
  int (*line_at)(const void*, int) = python_symbol<int(const void*, int)>("PyCode_Addr2Line");
  long (*length)(const void*) = python_symbol<long(const void*)>("PyUnicode_GetLength");
  char32_t (*character)(const void*,
                        long) = python_symbol<char32_t(const void*, long)>("PyUnicode_ReadChar");
} python;

const char* pointer_at(const void* structure, int offset) {
  const char* pointer = nullptr;
  std::memcpy(&pointer, static_cast<const char*>(structure) + offset, sizeof pointer);
  return pointer;
}

/// Null for a frame that only marks where C called Python.
const char* code_of_frame(const char* frame) {
  const char* code = pointer_at(frame, python.layout->code);
  // From 3.14 the lowest bits of the pointer are flags.
  code -= reinterpret_cast<std::uintptr_t>(code) % 4;
  return code != nullptr && pointer_at(code, PythonLayout::kTypeOfObject) == python.code_type
             ? code
             : nullptr;
}

int line_in(const char* frame, const char* code) {
  const PythonLayout& layout = *python.layout;
  if (layout.has_frame_objects()) return python.line_of_frame(frame);
  return python.line_at(code, static_cast<int>(pointer_at(frame, layout.instruction) - code -
                                               layout.first_instruction));
}

}  // namespace

std::size_t read_python_stack(std::span<PythonFrame> frames) {
  // As Python ends, it frees the states of the threads that are still running.
  const void* thread =
      python.layout != nullptr && python.is_running() != 0 ? python.thread_state() : nullptr;
  if (thread == nullptr) return 0;
  const PythonLayout& layout = *python.layout;
  const char* frame = pointer_at(thread, layout.top_frame);
  if (frame != nullptr && layout.frame_in_cframe != PythonLayout::kAbsent)
    frame = pointer_at(frame, layout.frame_in_cframe);
  std::size_t count = 0;
  for (; frame != nullptr && count < frames.size(); frame = pointer_at(frame, layout.caller)) {
    const char* code = code_of_frame(frame);
    const int line = code != nullptr ? line_in(frame, code) : 0;
    if (line > 0)
      frames[count++] = {pointer_at(code, layout.file),
                         pointer_at(code, layout.file + PythonLayout::kFunctionAfterFile), line};
  }
  return count;
}

std::string python_text(const void* text) {
  std::u32string characters;
  for (long index = 0; index < python.length(text); ++index)
    characters += python.character(text, index);
  return utf8_text(characters);
}

}  // namespace graphbench::tap
