/* Made by scripts/fit-polynomials, which has no input. Do not edit. */

static const Coefficients f32_coefficients = {
    .exp = {5, (const double[]){
        0x1p-1, 0x1.5554acp-3, 0x1.555484p-5,
        0x1.122b7cp-7, 0x1.6d9da2p-10,
    }},
    .log = {3, (const double[]){
        0x1.55557ap-1, 0x1.995ebp-2, 0x1.31e40ep-2,
    }},
    .long_log = {3, (const double[]){
        0x1.999ap-2, 0x1.24528ep-2, 0x1.df9ed2p-3,
    }},
    .erf = {9, (const double[]){
        -0x1.20dd76p+0, -0x1.45f2f4p-1, -0x1.a4fc6p-4,
        0x1.39f46p-6, 0x1.249eaep-13, -0x1.ae847p-10,
        0x1.43902ep-11, -0x1.d8611ep-14, 0x1.215e02p-17,
    }},
    .sin = {3, (const double[]){
        -0x1.555544p-3, 0x1.1106a4p-7, -0x1.990df6p-13,
    }},
    .cos = {4, (const double[]){
        -0x1p-1, 0x1.55553cp-5, -0x1.6c0768p-10,
        0x1.98f272p-16,
    }},
    .ln2 = {2, (const double[]){
        0x1.62e4p-1, 0x1.7f7d1cp-20,
    }},
    .two_thirds = {2, (const double[]){
        0x1.555556p-1, -0x1.555556p-26,
    }},
    .half_pi = {3, (const double[]){
        0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50,
    }},
    .short_half_pi = {4, (const double[]){
        0x1.922p+0, -0x1.2aep-18, -0x1.deap-31,
        0x1.184698p-44,
    }},
};

static const Coefficients f64_coefficients = {
    .exp = {11, (const double[]){
        0x1p-1, 0x1.5555555555559p-3, 0x1.555555555555ap-5,
        0x1.111111110f5ebp-7, 0x1.6c16c16c142ffp-10, 0x1.a01a01b05cb6ep-13,
        0x1.a01a01b140cd9p-16, 0x1.71ddf6ce6f2dfp-19, 0x1.27e4c44cb2c59p-22,
        0x1.af61e99176337p-26, 0x1.1f97a17d81e73p-29,
    }},
    .log = {7, (const double[]){
        0x1.5555555555592p-1, 0x1.999999997fcecp-2, 0x1.24924941fd405p-2,
        0x1.c71c51fedd402p-3, 0x1.7466413129745p-3, 0x1.39a17c8dd26a9p-3,
        0x1.2f07f535ac0d2p-3,
    }},
    .long_log = {7, (const double[]){
        0x1.9999999999b31p-2, 0x1.2492492457be5p-2, 0x1.c71c722d885b7p-3,
        0x1.745ce9d74ab3fp-3, 0x1.3b1eee4b61f0ep-3, 0x1.0f7fb35c24019p-3,
        0x1.0e44b3f64d456p-3,
    }},
    .erf = {24, (const double[]){
        -0x1.20dd750429b6dp+0, -0x1.45f306dc9c8bdp-1, -0x1.a4f4e2a1acb73p-4,
        0x1.396685918b4eap-6, 0x1.b6b69c70fbf89p-13, -0x1.bca68d9c6c356p-10,
        0x1.356618e4208bbp-11, -0x1.b28ed90122b47p-16, -0x1.0e38be1304328p-14,
        0x1.f0504d81c5e67p-16, -0x1.aa21ddd2b91cep-19, -0x1.a472852a8ed43p-19,
        0x1.1211381c54981p-19, -0x1.362cd6ad9b464p-21, 0x1.3355a5a8d6bfap-26,
        0x1.0a1ac1601456cp-24, -0x1.1a64dbf143bf4p-25, 0x1.5e20e4d1f3197p-27,
        -0x1.2fd8e352be5abp-29, 0x1.7e2672476be59p-32, -0x1.580daeca25c1dp-35,
        0x1.a65be52d6d99p-39, -0x1.3d53633dcedd4p-43, 0x1.b8b915c26b0fbp-49,
    }},
    .sin = {6, (const double[]){
        -0x1.5555555555546p-3, 0x1.111111110f38bp-7, -0x1.a01a019b6eff7p-13,
        0x1.71de34e75c0c2p-19, -0x1.ae5df30965fd7p-26, 0x1.5d71168d736fdp-33,
    }},
    .cos = {7, (const double[]){
        -0x1p-1, 0x1.5555555555535p-5, -0x1.6c16c16c13603p-10,
        0x1.a01a019ab24dp-16, -0x1.27e4f6d7eceaep-22, 0x1.1ee935db5e597p-29,
        -0x1.8f5957abbe2c1p-37,
    }},
    .ln2 = {2, (const double[]){
        0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45,
    }},
    .two_thirds = {2, (const double[]){
        0x1.5555555555555p-1, 0x1.5555555555555p-55,
    }},
    .half_pi = {3, (const double[]){
        0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110,
    }},
    .short_half_pi = {4, (const double[]){
        0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
        0x1.b839a252049c1p-104,
    }},
};
