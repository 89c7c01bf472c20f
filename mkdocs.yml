site_name: micromouse
site_description: A ROS 2 navigation stack in Python for maze-racing robots
site_dir: build/site
use_directory_urls: false  # so that the pages open from the disk
exclude_docs: tools/
extra_css: [site.css]
extra: {polyfills: [search/from_disk.js]}  # which the hooks write
hooks: [docs/tools/hooks.py]

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  palette: {primary: blue grey}
  features: [content.code.copy, navigation.sections]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src/micromouse]
          options:
            extensions: [griffe_sphinx]  # reads the "#:" comments on attributes
            filters: ["!^_", "^__call__$"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_attribute_values: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

markdown_extensions:
  - attr_list
  - mkdocs-click
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How to:
      - Plug in your own code: plugins.md
      - Run a course: course.md
      - Debug a run: debugging.md
      - Use Gazebo and RViz: gazebo.md
      - Bring up a robot: bring-up.md
      - Calibrate it: calibration.md
      - Find what is wrong with it: mishaps.md
      - Plan on a SLAM map: grids.md
      - Work beside Nav2: nav2.md
      - Use mms: mms.md
      - Train an agent: gymnasium.md
  - Reference:
      - Commands: commands.md
      - Racing: racing.md
      - Planning: planning.md
      - Search strategies: search.md
      - Robot descriptions: robot.md
      - Firmware: firmware.md
      - Maze and map files: formats.md
      - ROS 2: ros.md
      - Python API: api.md
      - Performance: performance.md
      - Support: support.md
  - How it works:
      - Architecture: architecture.md
      - Mapping: mapping.md
      - Exploring: exploring.md
      - The speed run: speed-run.md
      - Control: control.md
  - Project:
      - Changelog: changelog.md
      - Contributing: contributing.md
