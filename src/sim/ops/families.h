// The tables of the less common instructions: X(name) stands for `const SimRow sim_name_rows[]`, which ends
// with an empty row. They are searched in this order, after the vectorised forms in exec/.
#pragma once

#define SIM_OP_FAMILIES(X)                                                                                   \
    X(float) X(convert) X(compare) X(integer) X(packed) X(bit) X(matrix_move) X(matrix_product) X(texture)
