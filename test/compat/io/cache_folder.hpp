#pragma once

// stored_test.cpp is not edited, and knows this header by the path that it had at its release.
#include "runtime/cache_folder.hpp"
