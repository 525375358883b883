// Each of these is defined in a file of its own.
#pragma once

#include "cli/args/command.h"
#include "cli/languages.h"

namespace hotglass::cli {

Command runCommand();
Command xrayCommand();
Command benchCommand();
Command buildCommand();
Command bootstrapCommand();

Language forthLanguage();
Language brainfuckLanguage();
Language omegaLanguage();
Language formulaLanguage();
Language irLanguage();

}  // namespace hotglass::cli
