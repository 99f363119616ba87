// Stands in for the peers that the build did not find.
#include "bench/subjects/designs.h"

namespace blockbloom::bench {

#ifndef HAVE_ARROW
std::vector<Design> acero_designs() { return {}; }
std::vector<Design> libparquet_designs() { return {}; }
#endif
#ifndef HAVE_LIBBLOOM
std::vector<Design> libbloom_designs() { return {}; }
#endif

}  // namespace blockbloom::bench
