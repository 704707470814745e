#include "cuda/common_stages.cuh"

namespace ltemimo::cuda {

LTEMIMO_COMMON_STAGES(template)

}  // namespace ltemimo::cuda
