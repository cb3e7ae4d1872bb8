# mlir-tjit with all that its tests and benchmarks need. BASE is any Debian 12 image.
ARG BASE=debian:12
FROM ${BASE}

WORKDIR /mlir-tjit
COPY scripts/setup scripts/
RUN scripts/setup build cross test bench viz && apt-get clean
COPY . .
RUN make all aarch64 riscv64 peer
CMD ["make", "run"]
