// finds double_free by default: already been freed
int *x;
cudaMalloc(&x, 64);
cudaFree(x);
cudaFree(x); // wrong, here
