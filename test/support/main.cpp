#define BOOST_TEST_MODULE clsolve
#include <boost/test/unit_test.hpp>
