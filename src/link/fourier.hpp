#pragma once

#include "core/complex.hpp"

namespace ltemimo::chain {

/// `count` transforms of `length` on the host, in place and without scaling.
void transform_on_host(Complex<float>* data, int length, int count, bool inverse);

}  // namespace ltemimo::chain
