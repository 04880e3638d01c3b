/* Hopper's instructions for four warps at once, and its barriers in shared memory. They exist in
 * sm_90a alone. For any other card a kernel that needs them is empty, and is never launched. */
#ifndef SOM_CUDA_FAST_WARPGROUP_CUH
#define SOM_CUDA_FAST_WARPGROUP_CUH

#include <stdint.h>

#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || !defined(__CUDA_ARCH__)
constexpr bool HAS_WARPGROUPS = true;
#define ON_HOPPER(...) asm volatile(__VA_ARGS__)
#else
constexpr bool HAS_WARPGROUPS = false;
#define ON_HOPPER(...) __trap()
#pragma nv_diag_suppress 177, 550
#endif

constexpr int WARPGROUP = 128;

__device__ inline unsigned shared_address(const void *pointer) {
  return (unsigned)__cvta_generic_to_shared(pointer);
}

/* Shows this thread's stores to the tensor cores and the copy engine. */
__device__ inline void publish_stores() {
  ON_HOPPER("fence.proxy.async.shared::cta;" : : : "memory");
}

__device__ inline void open_barrier(uint64_t *barrier, int arrivals) {
  ON_HOPPER("mbarrier.init.shared::cta.b64 [%0], %1;"
            :
            : "r"(shared_address(barrier)), "r"(arrivals)
            : "memory");
}

__device__ inline void arrive(uint64_t *barrier) {
  ON_HOPPER("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(shared_address(barrier)) : "memory");
}

/* The barrier's phase then also waits for copies of so many bytes. */
__device__ inline void arrive_expecting(uint64_t *barrier, int bytes) {
  ON_HOPPER("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
            :
            : "r"(shared_address(barrier)), "r"(bytes)
            : "memory");
}

__device__ inline void wait_for_phase(uint64_t *barrier, int parity) {
  ON_HOPPER("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
            "@!done bra again; }"
            :
            : "r"(shared_address(barrier)), "r"(parity)
            : "memory");
}

__device__ inline void copy_in_bulk(void *to, const void *from, int bytes, uint64_t *barrier) {
  ON_HOPPER(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      :
      : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier))
      : "memory");
}

template <int COUNT> __device__ void give_up_registers() {
  ON_HOPPER("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(COUNT));
}

template <int COUNT> __device__ void take_registers() {
  ON_HOPPER("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(COUNT));
}

/* Describes 16 columns in shared memory, of which each eight are `lines` items of 16 bytes. Adding
 * a number to it moves it on by so many items. */
__device__ inline uint64_t operand_at(const uint4 *items, int lines) {
  return (uint64_t)8 << 32 | (unsigned)lines << 16 | (shared_address(items) & 0x3ffff) >> 4;
}

#define FIRST_SUMS                                                                                 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,"     \
  "%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,"       \
  "%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define FURTHER_SUMS                                                                               \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,"       \
  "%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,"         \
  "%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,"     \
  "%124,%125,%126,%127"
#define SUMS_4(use, at) use(sums[at]), use(sums[(at) + 1]), use(sums[(at) + 2]), use(sums[(at) + 3])
#define SUMS_16(use, at)                                                                           \
  SUMS_4(use, at), SUMS_4(use, (at) + 4), SUMS_4(use, (at) + 8), SUMS_4(use, (at) + 12)
#define SUMS_64(use, at)                                                                           \
  SUMS_16(use, at), SUMS_16(use, (at) + 16), SUMS_16(use, (at) + 32), SUMS_16(use, (at) + 48)
#define NARROW_PRODUCT(use, type, adds)                                                            \
  ON_HOPPER("wgmma.mma_async.sync.aligned.m64n128k16.f32." type "." type " {" FIRST_SUMS           \
            "}, %64, %65, " adds ", 1, 1, 0, 0;"                                                   \
            : SUMS_64(use, 0)                                                                      \
            : "l"(rows), "l"(nodes)                                                                \
            : "memory")
#define WIDE_PRODUCT(use, type, adds)                                                              \
  ON_HOPPER("wgmma.mma_async.sync.aligned.m64n256k16.f32." type "." type " {" FIRST_SUMS           \
            "," FURTHER_SUMS "}, %128, %129, " adds ", 1, 1, 0, 0;"                                \
            : SUMS_64(use, 0), SUMS_64(use, 64)                                                    \
            : "l"(rows), "l"(nodes)                                                                \
            : "memory")

/* Starts a product of 64 rows and 2 x COUNT nodes, which replaces the sums or is added to them.
 * Each warp has 16 rows. For each eight nodes, lane 4g + q gets nodes 2q and 2q + 1 of row g, and
 * then of row g + 8. */
template <bool ADDS, int COUNT>
__device__ void start_product(float (&sums)[COUNT], uint64_t rows, uint64_t nodes) {
  if constexpr (COUNT == 64 && ADDS)
    NARROW_PRODUCT("+f", "f16", "1");
  else if constexpr (COUNT == 64)
    NARROW_PRODUCT("=f", "f16", "0");
  else if constexpr (ADDS)
    WIDE_PRODUCT("+f", "f16", "1");
  else
    WIDE_PRODUCT("=f", "f16", "0");
}

/* Adds twice the sum of each node's item of bfloat16 terms. `ones` is eight items of ones. Strides
 * of zero make them serve every row, and make the items serve both halves of the step. */
template <int COUNT>
__device__ void start_adding(float (&sums)[COUNT], const uint4 *ones, const uint4 *items) {
  uint64_t rows = (uint32_t)operand_at(ones, 0), nodes = operand_at(items, 0);
  if constexpr (COUNT == 64)
    NARROW_PRODUCT("+f", "bf16", "1");
  else
    WIDE_PRODUCT("+f", "bf16", "1");
}

/* The greatest of three floats' bits. Where one is not negative, it is the greatest float's. */
__device__ inline int greatest_bits(int bits, float first, float second) {
  return __vimax3_s32(bits, __float_as_int(first), __float_as_int(second));
}

__device__ inline void begin_products() {
  ON_HOPPER("wgmma.fence.sync.aligned;" : : : "memory");
}

__device__ inline void commit_products() {
  ON_HOPPER("wgmma.commit_group.sync.aligned;" : : : "memory");
}

__device__ inline void wait_for_earlier_products() {
  ON_HOPPER("wgmma.wait_group.sync.aligned 1;" : : : "memory");
}

/* The empty statements keep every use of a sum below the wait. */
template <int COUNT> __device__ void wait_for_products(float (&sums)[COUNT]) {
  ON_HOPPER("wgmma.wait_group.sync.aligned 0;" : : : "memory");
#pragma unroll
  for (int index = 0; index < COUNT; index++)
    ON_HOPPER("" : "+f"(sums[index]) : : "memory");
}

#endif
