#pragma once

#include "lithify/synthesis/training.h"
#include "lithify/synthesis/training_images.h"

namespace lithify::solid {

/// Tries several grain sizes and shapes briefly, trains the best, and calibrates it. The steps are
/// those of the main run; the trials together take as many again, and shades a third.
Trained train(const TrainingImages& images, const TrainingPlan& plan = {},
              const Monitor& monitor = {});

}  // namespace lithify::solid
