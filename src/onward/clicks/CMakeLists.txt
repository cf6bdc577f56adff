find_path(boost_headers boost/sort/pdqsort/pdqsort.hpp REQUIRED)

onward_layer(clicks PUBLIC onward_table)
target_include_directories(onward_clicks SYSTEM PRIVATE ${boost_headers})
