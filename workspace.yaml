load_from:
  - python_module:
      module_name: sd_assets.definitions
      location_name: towerseg
