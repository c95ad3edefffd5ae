#pragma once

// Marks what a shared build exports. A static build exports nothing, so that two plug-ins that each
// hold a copy keep to their own.
#if defined(_WIN32) && defined(clsolve_EXPORTS)
#define CLSOLVE_API __declspec(dllexport)
#elif defined(_WIN32) || defined(CLSOLVE_BUILDING_STATIC)
#define CLSOLVE_API
#else
#define CLSOLVE_API __attribute__((visibility("default")))
#endif
