// The site shows a failed assertion only while a shader is being edited.
void st_assert(bool holds) {}
void st_assert(bool holds, int channel) {}
