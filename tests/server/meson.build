test_programs += executable('mock-server', 'mock_server.c', '../../cli/listen.c', http_sources,
  dependencies: core, build_by_default: false)
