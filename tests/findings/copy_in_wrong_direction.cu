// finds copy_direction by default: cudaMemcpyDeviceToHost
int values[8];
%buffer x int[8] = i
cudaMemcpy(values, x, sizeof values, cudaMemcpyHostToDevice); // wrong, here
cudaMemcpy(values, x, sizeof values, cudaMemcpyDeviceToHost); // right
