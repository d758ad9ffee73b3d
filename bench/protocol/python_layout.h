#pragma once

#include <array>

/// Offsets in CPython's structures, which are fixed for a minor version that has a GIL. Python's
/// own functions for these need the GIL, or are not exported. The tap reads them from inside a
/// process, and the runner from outside.
namespace graphbench::protocol {

struct PythonLayout {
  static constexpr int kAbsent = -1;
  // These offsets are the same in every version.
  static constexpr int kTypeOfObject = 8;
  static constexpr int kNextThread = 8;
  static constexpr int kFunctionAfterFile = 8;

  int minor_version;
  /// In _PyRuntime.
  int interpreter;
  // In an interpreter.
  int newest_thread;
  int is_collecting;
  // In a thread's state, and in the _PyCFrame to which that leads in some versions.
  int top_frame;
  int frame_in_cframe;
  // In a frame. The instruction is a pointer from 3.11 on, and before that an index.
  int caller;
  int code;
  int instruction;
  // In a code object.
  int file;
  int first_line;
  int line_table;
  int first_instruction;
  // Where the characters of a string begin.
  int ascii_text;
  int other_text;

  [[nodiscard]] constexpr bool has_frame_objects() const { return first_instruction == kAbsent; }
};

/// Null for a version that is not known.
inline const PythonLayout* find_python_layout(int minor_version) {
  constexpr int kAbsent = PythonLayout::kAbsent;
  static constexpr std::array<PythonLayout, 6> kLayouts = {{
      {9, 40, 8, 816, 24, kAbsent, 24, 32, 104, 104, 40, 120, kAbsent, 48, 72},
      {10, 40, 8, 816, 24, kAbsent, 24, 32, 96, 104, 40, 120, kAbsent, 48, 72},
      {11, 48, 16, 848, 56, 8, 48, 32, 56, 112, 72, 136, 184, 48, 72},
      {12, 48, 72, 312, 56, 0, 8, 0, 56, 112, 68, 136, 192, 40, 56},
      {13, 640, 7344, 7600, 72, kAbsent, 8, 0, 56, 112, 68, 136, 200, 40, 56},
      {14, 816, 7344, 7600, 72, kAbsent, 8, 0, 56, 112, 68, 136, 208, 40, 56},
  }};
  for (const PythonLayout& layout : kLayouts) {
    if (layout.minor_version == minor_version) return &layout;
  }
  return nullptr;
}

/// Only builds with no GIL export this. Their objects are larger.
inline constexpr const char* kSymbolOfNoGil = "_Py_MergeZeroLocalRefcount";

}  // namespace graphbench::protocol
