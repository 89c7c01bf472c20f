cmake_minimum_required(VERSION 3.20)
project(micromouse NONE)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." REALPATH)

ament_python_install_package(${PROJECT_NAME})

file(GLOB scripts LIST_DIRECTORIES false CONFIGURE_DEPENDS scripts/*)
install(PROGRAMS ${scripts} DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/micromouse DESTINATION bin)
install(DIRECTORY "${root}/config" "${root}/launch" "${root}/maps" DESTINATION share/${PROJECT_NAME})

# The core finds its mazes, robots and message definitions beside its own files, as it does in a wheel.
install(DIRECTORY "${root}/maps" DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}")
install(DIRECTORY "${root}/config/robots" DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}/config")
install(DIRECTORY "${root}/src/micromouse_msgs/msg"
  DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}/src/micromouse_msgs")

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  # The core's tests need no ROS, and are run by `make test`.
  # Each test has a limit of its own. This one is for all of them where ROS is emulated.
  ament_add_pytest_test(ros test/ros
    ENV MICROMOUSE_REQUIRE_ROS=1 WORKING_DIRECTORY "${root}" TIMEOUT 14400)
endif()

ament_package()
