cmake_minimum_required(VERSION 3.16)
project(embed C)

find_package(tjit REQUIRED)
add_executable(embed embed.c)
target_link_libraries(embed PRIVATE tjit::tjit)
add_executable(query query.c)
target_link_libraries(query PRIVATE tjit::tjit)
