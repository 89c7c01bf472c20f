cmake_minimum_required(VERSION 3.20)
project(micromouse_msgs)

# Releases are named alphabetically. This package is built first, so it speaks for all three.
if("$ENV{ROS_DISTRO}" MATCHES "^[a-i]")
  message(FATAL_ERROR
    "ROS $ENV{ROS_DISTRO} is not supported: use ROS 2 Jazzy or later, or the image in docker/")
endif()

find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(nav_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

set(BUILD_TESTING OFF)  # or rosidl looks for linters to run on the code that it generates

file(GLOB interfaces RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES geometry_msgs nav_msgs std_msgs)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
