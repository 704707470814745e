#pragma once

// The whole API but for the opt-in <ltemimo/logger.hpp>.

#include <ltemimo/errors.hpp>
#include <ltemimo/files.hpp>
#include <ltemimo/phy.hpp>
#include <ltemimo/simulation.hpp>
