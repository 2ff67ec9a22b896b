// Warpbook's stand-in for the header of this name in NVIDIA's samples: a stopwatch, in milliseconds.
#pragma once

#include <chrono>

class StopWatchInterface {
    using Clock = std::chrono::steady_clock;
    Clock::time_point started;
    float finished_ms = 0;
    int laps = 0;
    bool is_running = false;

  public:
    void start() {
        started = Clock::now();
        is_running = true;
    }
    void stop() {
        finished_ms = getTime();
        is_running = false;
        laps++;
    }
    void reset() {
        started = Clock::now();
        finished_ms = 0;
        laps = 0;
    }
    float getTime() const {
        return finished_ms +
               (is_running ? std::chrono::duration<float, std::milli>(Clock::now() - started).count() : 0);
    }
    float getAverageTime() const {
        return laps ? finished_ms / laps : 0;
    }
};

inline bool sdkCreateTimer(StopWatchInterface **timer) {
    return (*timer = new StopWatchInterface);
}

inline bool sdkDeleteTimer(StopWatchInterface **timer) {
    delete *timer;
    *timer = nullptr;
    return true;
}

#define WB_TIMER_ACTION(name, action)                                                                        \
    inline bool name(StopWatchInterface **timer) {                                                           \
        if (*timer)                                                                                          \
            (*timer)->action();                                                                              \
        return true;                                                                                         \
    }
WB_TIMER_ACTION(sdkStartTimer, start)
WB_TIMER_ACTION(sdkStopTimer, stop)
WB_TIMER_ACTION(sdkResetTimer, reset)
#undef WB_TIMER_ACTION

inline float sdkGetTimerValue(StopWatchInterface **timer) {
    return *timer ? (*timer)->getTime() : 0;
}

inline float sdkGetAverageTimerValue(StopWatchInterface **timer) {
    return *timer ? (*timer)->getAverageTime() : 0;
}
