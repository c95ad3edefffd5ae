#pragma once

// Macros, so that `#if` can test them. The build reads its version from here.
// NOLINTBEGIN(modernize-macro-to-enum)
#define CLSOLVE_VERSION_MAJOR 0
#define CLSOLVE_VERSION_MINOR 3
#define CLSOLVE_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)
