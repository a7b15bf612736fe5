#pragma once

namespace lithify {

/// What the user says about a file that does not say it itself.
struct FileOptions {};

}  // namespace lithify
