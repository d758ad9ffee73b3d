#pragma once

#include "model/result.h"

/// What a run may say of its user's command. No run holds a credential. A *published* file, such as
/// a baseline or a page, also holds only the command's identity, and nothing that a process
/// printed.
namespace graphbench {

/// Masks credentials in the facts, the user's context and the samples' texts.
void mask_credentials(Run& run);

/// The program's name and its script's, if it has one, such as "python decode.py". `command` is
/// quoted for a shell, as kCommandKey has it.
std::string command_title(const std::string& command);

/// The command's title and a digest of the whole command, such as "python decode.py # 1c291ca3". A
/// text that is already an identity is returned unchanged.
std::string command_identity(const std::string& command);

/// A fact's value, as a published file may show it.
std::string published_fact(const std::string& key, const std::string& value);

Context published_facts(Context facts);

Run published(Run run);

}  // namespace graphbench
