// Linked into the test driver, makes it the last user of std::cout, whose destructor flushes it, as real runtimes are.
#include <iostream>
