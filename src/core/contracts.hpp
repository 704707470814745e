#pragma once

// What a function needs of its caller, and what it promises. A breach is our own fault, so only builds without NDEBUG
// check them: Debug and Sanitize. A user's input is always checked, and gets an `InputError`.

#include <cassert>

#ifdef NDEBUG
#define LTEMIMO_EXPECT(condition) static_cast<void>(sizeof(condition))
#else
#define LTEMIMO_EXPECT(condition) assert(condition)
#endif

#define LTEMIMO_ENSURE(condition) LTEMIMO_EXPECT(condition)
