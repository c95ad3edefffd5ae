#define BOOST_TEST_MODULE internal
#include <boost/test/unit_test.hpp>
