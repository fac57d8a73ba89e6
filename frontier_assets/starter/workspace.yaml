load_from:
  - python_module:
      module_name: frontier_assets.definitions
      location_name: parallel_frontier
