#include "names/reserved.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <string>

namespace clsolve::names {
namespace {

// In these lists a{b,c} stands for ab and ac, as in a shell, and % for each vector width or none.

constexpr const char* keywords = R"(
  asm auto break case char const continue default defined do double else enum extern float for goto
  if inline int long register restrict return short signed sizeof static struct switch typedef
  typeof union unsigned void volatile while)";

constexpr const char* types = R"(
  {bool,half,quad,uchar,ushort,uint,ulong,ulonglong}% {char,short,int,long,float,double}{2,3,4,8,16}
  {half,float,double}{2,3,4,8,16}x{2,3,4,8,16} complex imaginary
  {size,ptrdiff,intptr,uintptr,event,sampler,queue,ndrange,clk_event,reserve_id}_t
  image{1d,1d_array,1d_buffer,3d}_t image2d{,_array}{,_msaa}{,_depth}_t
  atomic_{int,uint,long,ulong,half,float,double,flag,size_t,ptrdiff_t,intptr_t,uintptr_t}
  memory_{order,scope} kernel_enqueue_flags_t clk_profiling_info
  global local constant private generic kernel {read,write}_only read_write uniform pipe)";

constexpr const char* functions = R"(
  get_{work_dim,num_groups,group_id,global_offset,enqueued_local_size,fence,default_queue}
  get_{global,local}_{size,id,linear_id}

  {,a}{cos,sin,tan}{,h,pi} atan2{,pi} cbrt ceil copysign erf{,c} exp{,2,10,m1} fabs fdim floor fma
  fmax fmin fmod fract frexp hypot ilogb ldexp lgamma{,_r} log{,2,10,1p,b} mad maxmag minmag modf nan
  nextafter pow{,n,r} remainder remquo rint rootn round rsqrt sincos sqrt tgamma trunc
  {half,native}_{cos,divide,exp,exp2,exp10,log,log2,log10,powr,recip,rsqrt,sin,sqrt,tan}

  abs{,_diff} {add,sub,mad}_sat hadd rhadd clamp clz ctz {mad,mul}{_hi,24} max min rotate upsample
  popcount bit_reverse bitfield_{insert,extract_signed,extract_unsigned}
  degrees mix radians step smoothstep sign cross dot dot_acc_sat {,fast_}{distance,length,normalize}

  is{equal,notequal,greater,greaterequal,less,lessequal,lessgreater}
  is{finite,inf,nan,normal,ordered,unordered} signbit any all bitselect select

  v{load,store}% vload{,a}_half% vstore{,a}_half%{,_rte,_rtz,_rtp,_rtn}
  convert_{char,uchar,short,ushort,int,uint,long,ulong,half,float,double}%{,_sat}{,_rte,_rtz,_rtp,_rtn}
  as_{char,uchar,short,ushort,int,uint,long,ulong,half,float,double}%
  as_{size,ptrdiff,intptr,uintptr}_t shuffle{,2} vec_step printf

  barrier {,read_,write_}mem_fence async_work_group_{,strided_}copy wait_group_events prefetch
  to_{global,local,private}
  atom{,ic}_{add,sub,xchg,inc,dec,cmpxchg,min,max,and,or,xor} atomic_{init,work_item_fence}
  atomic_{store,load,exchange,flag_test_and_set,flag_clear}{,_explicit}
  atomic_compare_exchange_{strong,weak}{,_explicit}
  atomic_fetch_{add,sub,or,xor,and,min,max}{,_explicit}

  {read,write}_image{f,i,ui,h}
  get_image_{width,height,depth,dim,array_size,channel_data_type,channel_order}
  get_image_num_{samples,mip_levels}

  {work,sub}_group_{barrier,all,any,broadcast}
  {work,sub}_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}
  get_{sub_group_size,max_sub_group_size,num_sub_groups,enqueued_num_sub_groups}
  get_sub_group_{id,local_id} get_sub_group_{eq,ge,gt,le,lt}_mask

  {read,write}_pipe {,work_group_,sub_group_}{reserve,commit}_{read,write}_pipe is_valid_reserve_id
  get_pipe_{num,max}_packets enqueue_{kernel,marker} ndrange_{1,2,3}D {retain,release}_event
  create_user_event is_valid_event set_user_event_status capture_event_profiling_info
  get_kernel_{work_group_size,preferred_work_group_size_multiple}
  get_kernel_{sub_group_count,max_sub_group_size}_for_ndrange)";

constexpr const char* constants = R"(
  true false NULL MAXFLOAT HUGE_VAL{,F} INFINITY NAN CHAR_BIT FP_ILOGB{0,NAN} FP_FAST_FMA{,F,_HALF}
  {CHAR,SCHAR,SHRT,INT,LONG}_{MIN,MAX} U{CHAR,SHRT,INT,LONG}_MAX
  {HALF,FLT,DBL}_{DIG,MANT_DIG,RADIX,EPSILON} {HALF,FLT,DBL}_{MIN,MAX}{,_EXP,_10_EXP}
  M_{E,LOG2E,LOG10E,LN2,LN10,PI,PI_2,PI_4,1_PI,2_PI,2_SQRTPI,SQRT2,SQRT1_2}{,_F,_H}
  ATOMIC_{VAR,FLAG}_INIT MAX_WORK_DIM kernel_exec main)";

constexpr std::array prefixes{"__",         "cl_",         "cles_",         "CL_",
                              "CLK_",       "amd_",        "arm_",          "intel_",
                              "sub_group_", "work_group_", "memory_order_", "memory_scope_"};

using word_table = std::map<std::string, reserved_as, std::less<>>;

void add_spellings(word_table& words, const std::string& pattern, reserved_as use) {
  const std::size_t open = pattern.find_first_of("{%");
  if (open == std::string::npos) {
    words.emplace(pattern, use);
    return;
  }
  const bool widths = pattern[open] == '%';
  const std::size_t close = widths ? open : pattern.find('}', open);
  std::istringstream choices(widths ? ",2,3,4,8,16" : pattern.substr(open + 1, close - open - 1));
  for (std::string choice; std::getline(choices, choice, ',');)
    add_spellings(words, std::string(pattern).replace(open, close + 1 - open, choice), use);
}

word_table all_words() {
  word_table words;
  for (const auto& [list, use] : {std::pair{keywords, reserved_as::keyword},
                                  {types, reserved_as::type},
                                  {functions, reserved_as::function},
                                  {constants, reserved_as::constant}}) {
    std::istringstream patterns(list);
    for (std::string pattern; patterns >> pattern;) add_spellings(words, pattern, use);
  }
  return words;
}

}  // namespace

reserved_as use_of(std::string_view name) {
  static const word_table words = all_words();
  if (const auto found = words.find(name); found != words.end()) return found->second;
  const bool prefixed =
      (name.size() > 1 && name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z') ||
      std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
  return prefixed ? reserved_as::constant : reserved_as::nothing;
}

}  // namespace clsolve::names
