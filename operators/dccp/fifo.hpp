#pragma once

#include <boost/container/deque.hpp>
#include <boost/container/options.hpp>

namespace streamhub::operators {

/// A queue for per-connection state. Unlike std::deque, it allocates nothing until it is used, and then little.
template <typename Item>
using Fifo = boost::container::deque<Item, void, boost::container::deque_options_t<boost::container::block_size<8>>>;

}  // namespace streamhub::operators
