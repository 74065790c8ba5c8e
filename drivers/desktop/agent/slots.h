/* Where each function lies in SDL 2's table, on Linux. SDL only ever adds to its end. */
#pragma once

enum {
    SLOT_Init = 13, SLOT_InitSubSystem = 14, SLOT_Quit = 17, SLOT_OpenAudio = 37, SLOT_OpenAudioDevice = 40,
    SLOT_GetAudioStatus = 41, SLOT_GetAudioDeviceStatus = 42, SLOT_PauseAudio = 43, SLOT_PauseAudioDevice = 44,
    SLOT_LockAudio = 51, SLOT_LockAudioDevice = 52, SLOT_UnlockAudio = 53, SLOT_UnlockAudioDevice = 54,
    SLOT_CloseAudio = 55, SLOT_CloseAudioDevice = 56, SLOT_PumpEvents = 75, SLOT_PeepEvents = 76, SLOT_FlushEvent = 79,
    SLOT_PollEvent = 81, SLOT_WaitEvent = 82, SLOT_WaitEventTimeout = 83, SLOT_PushEvent = 84,
    SLOT_GetKeyboardFocus = 175, SLOT_GetKeyboardState = 176, SLOT_GetModState = 177, SLOT_GetScancodeFromKey = 180,
    SLOT_IsTextInputActive = 186, SLOT_ShowMessageBox = 202, SLOT_ShowSimpleMessageBox = 203, SLOT_GetMouseFocus = 204,
    SLOT_GetMouseState = 205, SLOT_GetRelativeMouseState = 206, SLOT_WarpMouseInWindow = 207,
    SLOT_SetRelativeMouseMode = 208, SLOT_GetRelativeMouseMode = 209, SLOT_CreateCursor = 210,
    SLOT_CreateColorCursor = 211, SLOT_CreateSystemCursor = 212, SLOT_SetCursor = 213, SLOT_GetCursor = 214,
    SLOT_GetDefaultCursor = 215, SLOT_FreeCursor = 216, SLOT_CreateWindowAndRenderer = 259, SLOT_CreateRenderer = 260,
    SLOT_CreateTextureFromSurface = 266, SLOT_QueryTexture = 267, SLOT_GetTextureBlendMode = 273,
    SLOT_UpdateTexture = 274, SLOT_GetRenderTarget = 280, SLOT_RenderGetViewport = 284, SLOT_RenderGetScale = 288,
    SLOT_RenderClear = 293, SLOT_RenderFillRect = 300, SLOT_RenderCopy = 302, SLOT_RenderCopyEx = 303,
    SLOT_RenderReadPixels = 304, SLOT_RenderPresent = 305, SLOT_DestroyTexture = 306, SLOT_DestroyRenderer = 307,
    SLOT_FreeSurface = 403, SLOT_GetColorKey = 411, SLOT_GetSurfaceBlendMode = 417, SLOT_ConvertSurface = 420,
    SLOT_ConvertSurfaceFormat = 421, SLOT_FillRect = 423, SLOT_UpperBlit = 425, SLOT_UpperBlitScaled = 428,
    SLOT_GetWindowWMInfo = 430, SLOT_GetTicks = 440, SLOT_AddTimer = 444, SLOT_RemoveTimer = 445,
    SLOT_GetDisplayBounds = 460, SLOT_GetNumDisplayModes = 461, SLOT_GetDisplayMode = 462,
    SLOT_GetDesktopDisplayMode = 463, SLOT_GetCurrentDisplayMode = 464, SLOT_GetClosestDisplayMode = 465,
    SLOT_SetWindowDisplayMode = 467, SLOT_CreateWindow = 470, SLOT_GetWindowID = 472, SLOT_GetWindowFlags = 474,
    SLOT_SetWindowSize = 482, SLOT_GetWindowSize = 483, SLOT_MinimizeWindow = 493, SLOT_SetWindowFullscreen = 495,
    SLOT_GetWindowSurface = 496, SLOT_UpdateWindowSurface = 497, SLOT_UpdateWindowSurfaceRects = 498,
    SLOT_SetWindowBrightness = 501, SLOT_SetWindowGammaRamp = 503, SLOT_DestroyWindow = 505,
    SLOT_GL_GetProcAddress = 510, SLOT_GL_CreateContext = 515, SLOT_GL_GetCurrentContext = 518,
    SLOT_GL_SetSwapInterval = 520, SLOT_GL_GetSwapInterval = 521, SLOT_GL_SwapWindow = 522, SLOT_CaptureMouse = 535,
    SLOT_GetGlobalMouseState = 537, SLOT_QueueAudio = 539, SLOT_GetQueuedAudioSize = 540, SLOT_ClearQueuedAudio = 541,
    SLOT_GetDisplayDPI = 543, SLOT_GetDisplayUsableBounds = 547, SLOT_SetWindowOpacity = 549,
    SLOT_SetWindowInputFocus = 551, SLOT_RenderCopyF = 659, SLOT_RenderCopyExF = 660, SLOT_OpenURL = 710,
    SLOT_RenderSetVSync = 761, SLOT_GetTicks64 = 765,
    SLOTS
};

/* And in SDL 3's. */
enum {
    SLOT3_ClearProperty = 64, SLOT3_CreateRenderer = 112, SLOT3_CreateRendererWithProperties = 113,
    SLOT3_CreateWindow = 126, SLOT3_CreateWindowAndRenderer = 127, SLOT3_CreateWindowWithProperties = 128,
    SLOT3_DestroyWindow = 148, SLOT3_FlushEvents = 183, SLOT3_GL_CreateContext = 189, SLOT3_GL_GetCurrentContext = 193,
    SLOT3_GL_GetProcAddress = 195, SLOT3_GL_SetSwapInterval = 201, SLOT3_GL_SwapWindow = 202,
    SLOT3_GetKeyboardFocus = 399, SLOT3_GetKeyboardState = 401, SLOT3_GetModState = 410, SLOT3_GetMouseFocus = 411,
    SLOT3_GetMouseState = 413, SLOT3_GetRelativeMouseState = 460, SLOT3_GetRenderTarget = 474,
    SLOT3_GetScancodeFromKey = 484, SLOT3_GetWindowFlags = 539, SLOT3_GetWindowID = 544, SLOT3_GetWindowSize = 558,
    SLOT3_GetWindowSurface = 560, SLOT3_Init = 602, SLOT3_PeepEvents = 675, SLOT3_PollEvent = 677,
    SLOT3_PumpEvents = 681, SLOT3_PushEvent = 682, SLOT3_Quit = 689, SLOT3_RenderClear = 732, SLOT3_RenderPresent = 744,
    SLOT3_RenderTexture = 748, SLOT3_SetRenderVSync = 852, SLOT3_SetStringProperty = 855,
    SLOT3_SetWindowFullscreen = 876, SLOT3_SetWindowRelativeMouseMode = 889, SLOT3_TextInputActive = 928,
    SLOT3_UpdateWindowSurface = 958, SLOT3_UpdateWindowSurfaceRects = 959, SLOT3_WaitEvent = 972,
    SLOT3_WaitEventTimeout = 973,
    SLOTS3
};
