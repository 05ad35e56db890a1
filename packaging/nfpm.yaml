# `make dist` sets the variables.
name: oclproxy
version: ${VERSION}
version_schema: none
arch: ${ARCH}
section: devel
maintainer: The oclproxy authors
license: MIT
description: |-
  Keeps a program's OpenCL lifetime bugs away from the driver
  Installing this package activates nothing: use "oclproxy run" for one
  program, or "oclproxy install" for all.
depends:
  - libc6 (>= ${GLIBC})
recommends:
  - ocl-icd-libopencl1 | libopencl1
contents:
  - src: build/stage/usr
    dst: /usr
    type: tree
scripts:
  preremove: packaging/prerm
