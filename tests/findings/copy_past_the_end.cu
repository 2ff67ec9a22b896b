// finds copy_out_of_bounds by default: past its end
int values[64] = {}, *x;
cudaMalloc(&x, 64); // wrong
cudaMalloc(&x, sizeof values); // right
cudaMemcpy(x, values, sizeof values, cudaMemcpyHostToDevice); // here
cudaFree(x);
