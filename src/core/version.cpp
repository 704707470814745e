#include <ltemimo/engine.hpp>

namespace ltemimo {

std::string version() { return LTEMIMO_VERSION; }

}  // namespace ltemimo
