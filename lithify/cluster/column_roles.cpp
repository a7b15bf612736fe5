#include "lithify/cluster/column_roles.h"

#include <algorithm>
#include <string>

#include "lithify/core/text.h"
#include "lithify/core/words.h"

namespace lithify {
namespace {

/// "Pore_Area (µm²)" and "pore area um2" both give "porearea".
std::string stem(std::string_view name) {
  std::string spaced = lower_case(name.substr(0, name.find_first_of("([")));
  std::ranges::replace_if(spaced, [](char c) { return (c < 'a' || c > 'z') && c != '%'; }, ' ');
  std::string result;
  for (const std::string_view word : split(spaced, ' ')) {
    if (result.empty() || !is_one_of(word, "px pixels nm um mm m micron microns sq"))
      result += word;
  }
  return result;
}

}  // namespace

bool is_area(std::string_view name) { return is_one_of(stem(name), "area porearea"); }

bool measures_size(std::string_view name) {
  return is_area(name) ||
         is_one_of(stem(name),
                   "filledarea areafilled convexarea areaconvex areabbox perim perimeter "
                   "perimetercrofton convexperimeter diameter equivalentdiameter "
                   "equivalentdiameterarea feret feretmax feretmin minferet feretdiametermax major "
                   "minor majoraxis minoraxis axismajorlength axisminorlength majoraxislength "
                   "minoraxislength inscribedradius geodesiclength length width height");
}

bool is_record(std::string_view name) {
  return name.empty() || name == "#" ||
         is_one_of(stem(name),
                   "id no nr number index idx row unnamed label pore poreid poreno porenr "
                   "porenumber object objectid objectnumber particle particleid roi obs "
                   "section sample slice frame type cluster supercluster border pixels "
                   "centroid centroidx centroidy bbox xm ym bx by xstart ystart feretx ferety "
                   "angle feretangle orientation") ||
         // A digit after the letter, as in "x1", names a variable rather than a position.
         (is_one_of(stem(name), "x y z") && name.find_first_of("0123456789") == std::string::npos);
}

}  // namespace lithify
