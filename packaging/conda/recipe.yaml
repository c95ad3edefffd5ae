# For rattler-build, with conda-forge's packages: `tools/dev conda`.
context:
  version: 0.3.0

package:
  name: clsolve
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  dynamic_linking:
    overlinking_behavior: error
  script:
    - >-
      cmake -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_UNITY_BUILD=ON -DBUILD_SHARED_LIBS=ON
      -DCLSOLVE_BUILD_TESTS=OFF -DCLSOLVE_BUILD_EXAMPLES=OFF -DCLSOLVE_BUILD_PETSC=OFF
      -DCLSOLVE_BUILD_PYTHON=ON -DPython_EXECUTABLE=${PYTHON} -DCLSOLVE_PYTHON_FOLDER=${SP_DIR}
    - cmake --build build --parallel ${CPU_COUNT}
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
  host:
    - clblast
    - clhpp
    - cli11
    - fmt
    - libamd
    - libarchive
    - libboost-devel
    - libmatio
    - libscotch
    - nanobind >=2.12
    - nlohmann_json
    - ocl-icd
    - python
    - zlib
  run:
    - clblast
    - numpy >=1.24
    # It lets the loader find the drivers of the system, beside those of the environment.
    - ocl-icd-system
    - python
    - scipy >=1.11
  ignore_run_exports:
    from_package:
      - libboost-devel

tests:
  - script:
      - clsolve solve convection3d:10
      - python -c "import clsolve; assert clsolve.solve([[4, 2], [2, 5]], [8, 12]).round(9).tolist() == [1, 2]"
      - python -c "import ctypes, clsolve; ctypes.CDLL(clsolve.pardiso_library()).pardiso"
      - test -f $PREFIX/lib/cmake/clsolve/clsolve-config.cmake
    requirements:
      run:
        - pocl-cpu

about:
  summary: Dense and sparse linear solvers for any OpenCL device
  license: MIT
  license_file:
    - LICENSE
    - NOTICES
