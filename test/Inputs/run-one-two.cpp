// A main program with no device code, for two units made of kernel.hip.
extern "C" void run_one();
extern "C" void run_two();

int main() {
  run_one();
  run_two();
}
